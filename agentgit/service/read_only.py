"""Whether this repository may be written to, for a front end that must know beforehand."""

from agentgit.service.caller import Caller

__all__ = ["is_read_only", "require_writable"]


def is_read_only(caller: Caller) -> bool:
    return bool(caller.open_workspace().read_only)


def require_writable(caller: Caller) -> None:
    """Refuse in read-only mode, with the reason and the remedy."""
    caller.open_workspace().require_writable()
