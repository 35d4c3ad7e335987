"""Lists, puts back and deletes the work that an interrupted hook set aside."""

from typing import NamedTuple

from agentgit.guard import recovery
from agentgit.guard.recovery import StashedFile
from agentgit.guard.stash import ASIDE, KEPT
from agentgit.model.ids import RepoPath
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import Report, make_report

__all__ = ["Recovery", "StashedFile", "drop_stash", "list_stashed_files", "recover_work"]


class Recovery(NamedTuple):
    """What a recovery put back, and what is still in a stash."""

    report: Report
    restored: list[StashedFile]
    remaining: list[StashedFile]  # in any worktree
    is_partial: bool  # whether a file that was set aside would not merge, and had to be kept


def list_stashed_files(caller: Caller) -> list[StashedFile]:
    return recovery.stashed_files(caller.open_workspace())


def recover_work(caller: Caller) -> Recovery:
    """Put back what is set aside in this worktree, after any run that is under way has ended."""
    workspace = caller.open_workspace()
    workspace.require_writable()
    with recovery.run_lock(workspace):
        before = recovery.stashed_files(workspace)
        findings = recovery.recover(workspace)
    remaining = recovery.stashed_files(workspace)
    still_held = {(file.id, file.path) for file in remaining}
    restored = [
        file._replace(state="restored", copy=None)
        for file in before
        if (file.id, file.path) not in still_held
    ]
    were_aside = {file.id for file in before if file.state == ASIDE}
    is_partial = any(file.state == KEPT and file.id in were_aside for file in remaining)
    return Recovery(make_report(workspace, findings), restored, remaining, is_partial)


def drop_stash(caller: Caller, stash_id: str, dry_run: bool = False) -> list[RepoPath]:
    """Delete a stash that cannot be put back. Return the paths that it held."""
    workspace = caller.open_workspace()
    if not dry_run:
        workspace.require_writable()
    return recovery.drop(workspace, stash_id, dry_run)
