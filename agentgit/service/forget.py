"""Hiding records in every clone, and purging their bytes."""

from collections.abc import Sequence

from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.store.outbox import withdraw
from agentgit.writing.forget import Forgotten, forget_records

__all__ = ["Forgotten", "forget"]


def forget(
    caller: Caller,
    ids: Sequence[str],
    reason: str = "",
    purge: bool = False,
    remote: str | None = None,
    dry_run: bool = False,
) -> Forgotten:
    """Forget the records whose ids start so. With `purge`, erase them here and on the remote."""
    index = open_index(caller, dry_run)
    forgotten = forget_records(index, ids, reason, purge, remote, dry_run)
    if not dry_run:
        withdraw(index.workspace, forgotten.ids)
    return forgotten
