"""Work that a hook set aside and did not put back."""

from __future__ import annotations

import os

from agentgit.errors import AgentGitError
from agentgit.guard.findings import FIXED, Finding, listed
from agentgit.guard.stash import ASIDE, KEPT, Stash
from agentgit.system.files import BusyError, Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.record import Json
    from agentgit.workspace.workspace import Workspace

_PATIENCE_S = 600


def run_lock(workspace: Workspace, patience: float = _PATIENCE_S) -> Lock:
    """One run at a time in a worktree. To its holder, every stash there has a dead owner."""
    return Lock(workspace.worktree_file("guard.lock"), patience)


def set_aside(workspace: Workspace) -> list[Json]:
    """Each file that is set aside, in any worktree: id, state, worktree, path and copy.

    The state is `aside` while `recover` can put it back, and `kept` once it would not merge.
    """
    return [
        {"id": stash.id, "state": state, "worktree": stash.worktree, "path": path, "copy": place}
        for state in (ASIDE, KEPT)
        for stash in _stashes(workspace, state)
        for path, place in stash.holdings()
    ]


def recover(workspace: Workspace) -> list[Finding]:
    """Undo what dead runs left in this worktree, the latest first. Hold `run_lock`."""
    findings = []
    for stash in _stashes(workspace, ASIDE):
        if stash.is_ours:
            paths = [path for path, _ in stash.holdings()]
            findings += stash.restore()
            kept = {path for path, _ in stash.holdings()}
            if back := [path for path in paths if path not in kept]:
                said = f"put back what an interrupted run had set aside: {listed(back)}"
                findings.append(Finding(FIXED, "isolation", said))
    return findings


def recover_if_idle(workspace: Workspace) -> list[Finding]:
    """A run that is under way will put its own work back."""
    try:
        with run_lock(workspace, patience=0):
            return recover(workspace)
    except BusyError:
        return []


def drop(workspace: Workspace, stash_id: str, dry_run: bool = False) -> list[str]:
    """Delete a stash that cannot be put back. Returns the paths that it held."""
    for state in (KEPT, ASIDE):
        for stash in _stashes(workspace, state):
            if stash.id != stash_id:
                continue
            if state == ASIDE and (stash.is_ours or os.path.isdir(stash.worktree)):
                raise AgentGitError(
                    f"{stash_id} can still be put back; run `git agent recover` in {stash.worktree}"
                )
            paths = [path for path, _ in stash.holdings()]
            if not dry_run:
                stash.discard()
            return paths
    raise AgentGitError(f"nothing is set aside as {stash_id!r}; see `git agent recover --list`")


def _stashes(workspace: Workspace, state: str) -> list[Stash]:
    try:
        names = os.listdir(folder := workspace.shared_file(state))
    except FileNotFoundError:
        return []
    return [Stash(workspace, os.path.join(folder, name)) for name in sorted(names, reverse=True)]
