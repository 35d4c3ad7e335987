"""Lists, puts back and deletes the work that an interrupted hook left in a stash."""

import os
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.guard.findings import FIXED, Finding, name_paths
from agentgit.guard.stash import ASIDE, KEPT, Stash
from agentgit.model.ids import RepoPath
from agentgit.model.record import Json
from agentgit.system.locks import BusyError, Lock
from agentgit.workspace.workspace import Workspace

_PATIENCE_S = 600


class StashedFile(NamedTuple):
    """A version of a working file that a stash holds."""

    id: str  # the stash's
    state: str  # "aside" while `recover` can put it back, and "kept" once it would not merge
    worktree: str
    path: RepoPath
    copy: str | None  # where that version is; None once it is back in the worktree

    def as_json(self) -> Json:
        return self._asdict()


def run_lock(workspace: Workspace, timeout_s: float = _PATIENCE_S) -> Lock:
    """Return the lock for running checks here. Whoever holds it may restore any stash it finds."""
    return Lock(workspace.worktree_file("guard.lock"), timeout_s)


def stashed_files(workspace: Workspace) -> list[StashedFile]:
    """Return each file that is set aside or kept, in any worktree."""
    files = []
    for state in (ASIDE, KEPT):
        for stash in _stashes(workspace, state):
            for entry in stash.held_entries():
                path = RepoPath(entry.path)
                files.append(StashedFile(stash.id, state, stash.worktree, path, entry.saved))
    return files


def set_aside(workspace: Workspace) -> list[Json]:
    """Return `stashed_files` as JSON."""
    return [file.as_json() for file in stashed_files(workspace)]


def recover(workspace: Workspace) -> list[Finding]:
    """Undo what interrupted runs left in this worktree, the latest first. Hold `run_lock`."""
    findings = []
    for stash in _stashes(workspace, ASIDE):
        if not stash.is_of_this_worktree:
            continue
        paths = _held_paths(stash)
        findings += stash.restore()
        kept = set(_held_paths(stash))
        if restored := [path for path in paths if path not in kept]:
            message = f"put back what an interrupted run had set aside: {name_paths(restored)}"
            findings.append(Finding(FIXED, "isolation", message))
    return findings


def recover_if_idle(workspace: Workspace) -> list[Finding]:
    """Recover, unless a run is under way: that one will put its own work back."""
    if not os.path.isdir(workspace.shared_file(ASIDE)):
        return []
    try:
        with run_lock(workspace, timeout_s=0):
            return recover(workspace)
    except BusyError:
        return []


def drop(workspace: Workspace, stash_id: str, dry_run: bool = False) -> list[RepoPath]:
    """Delete a stash that cannot be put back. Return the paths that it held."""
    for state in (KEPT, ASIDE):
        for stash in _stashes(workspace, state):
            if stash.id != stash_id:
                continue
            if state == ASIDE and (stash.is_of_this_worktree or os.path.isdir(stash.worktree)):
                raise AgentGitError(
                    f"{stash_id} can still be put back; run `git agent recover` in {stash.worktree}"
                )
            paths = _held_paths(stash)
            if not dry_run:
                stash.discard()
            return paths
    raise AgentGitError(f"nothing is set aside as {stash_id!r}; see `git agent recover --list`")


def _held_paths(stash: Stash) -> list[RepoPath]:
    return [RepoPath(entry.path) for entry in stash.held_entries()]


def _stashes(workspace: Workspace, state: str) -> list[Stash]:
    """Return the stashes in one state, each worktree's latest first."""
    folder = workspace.shared_file(state)
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    return [Stash(workspace, os.path.join(folder, name)) for name in sorted(names, reverse=True)]
