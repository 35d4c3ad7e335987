"""Applies, inspects and undoes permission profiles. The hook is in `permission_hook`."""

from agentgit.permissions import apply, summaries
from agentgit.permissions.explain import Explanation, explain
from agentgit.permissions.request import ProfileRequest
from agentgit.permissions.summaries import ClientSummary, ProfileChange, ProfileStatus
from agentgit.service.caller import Caller

__all__ = [
    "ClientSummary",
    "Explanation",
    "ProfileChange",
    "ProfileRequest",
    "ProfileStatus",
    "apply_profile",
    "explain_command",
    "profile_status",
    "reset_profile",
    "roll_back_profile",
]


def apply_profile(caller: Caller, request: ProfileRequest, dry_run: bool = False) -> ProfileChange:
    """Writes a profile and the user's rules into the clients' files."""
    plan = apply.apply(caller.open_workspace(), request, dry_run)
    return summaries.summarize_change(plan, dry_run)


def reset_profile(caller: Caller, dry_run: bool = False) -> ProfileChange:
    """Removes everything that `apply_profile` wrote."""
    return summaries.summarize_change(apply.reset(caller.open_workspace(), dry_run), dry_run)


def roll_back_profile(caller: Caller, dry_run: bool = False) -> ProfileChange:
    """Undoes the last apply or reset."""
    return summaries.summarize_change(apply.rollback(caller.open_workspace(), dry_run), dry_run)


def profile_status(caller: Caller) -> ProfileStatus:
    """Returns the applied profile, and which files are out of date with it."""
    return summaries.profile_status(caller.open_workspace())


def explain_command(caller: Caller, command: str, profile: str | None = None) -> Explanation:
    """Returns the verdict on a shell command under `profile`, or else the applied profile."""
    return explain(caller.open_workspace(), command, profile)
