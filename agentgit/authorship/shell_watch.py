"""Logs what an agent's shell command changed, by comparing the worktree before and after."""

import os
import time

from agentgit.authorship.file_copies import file_version, keep_copy
from agentgit.authorship.hook_state import CALLS, HookState
from agentgit.authorship.pending_edits import settle_waiting_edits
from agentgit.authorship.rival_calls import note_finished
from agentgit.authorship.shell_credit import MAX_FILES, CommandStart, FinishedCommand, file_names
from agentgit.git.worktree_state import ReflogEntry, read_worktree_state
from agentgit.model.ids import RepoPath
from agentgit.shell.command_hints import Hints
from agentgit.system.files import read_state

_REFLOG_ENTRIES_KEPT = 5  # enough to find the same place in the reflog again
_MAX_MOVES = 500  # of HEAD, by one command


def before_command(state: HookState, call_id: str, hints: Hints) -> None:
    """Notes the state of the worktree, and copies the files that differ from HEAD."""
    worktree = read_worktree_state(state.workspace.repo, _REFLOG_ENTRIES_KEPT)
    if worktree is None:
        return
    paths = list(worktree.dirty)
    if len(paths) > MAX_FILES:
        # With too many to copy, those that were changed last are the likeliest to change again.
        paths.sort(key=lambda path: _changed_at(os.path.join(state.root, path)), reverse=True)
    start = CommandStart(
        time=time.time_ns(),
        head=worktree.head.commit,
        branch=worktree.head.branch,
        moves=_as_text(worktree.reflog),
        stashes=worktree.stashes,
        staged=worktree.dirty,
        versions={path: file_version(state.root, path) for path in paths},
        copies={path: keep_copy(state, path) for path in paths[:MAX_FILES]},
        names=file_names(hints),
    )
    state.begin_call(call_id, start._asdict())


def after_command(state: HookState, call_id: str, hints: Hints) -> list[RepoPath]:
    """Logs the command's own lines. If it moved HEAD, they are credited at once.

    Returns the working files that changed while it ran, other than by a move of HEAD alone.
    """
    saved = read_state(state.file(CALLS, call_id))
    try:
        return _log_command(state, call_id, hints, CommandStart(**saved)) if saved else []
    finally:
        state.end_call(call_id)  # last, so that other sessions take it for running until now


def _log_command(
    state: HookState, call_id: str, hints: Hints, start: CommandStart
) -> list[RepoPath]:
    worktree = read_worktree_state(state.workspace.repo, _MAX_MOVES)
    if worktree is None:
        return []
    touched = [
        path
        for path in [*worktree.dirty, *start.versions]
        if start.versions.get(path) != file_version(state.root, path)
    ]
    moves = _moves_since(start.moves, worktree.reflog)
    if touched or moves:
        FinishedCommand(state, hints, start, worktree.head, moves).log_edits(touched)
    note_finished(state, call_id, start.names, touched)
    if moves:
        settle_waiting_edits(state.workspace)
    return list(dict.fromkeys(touched))


def _moves_since(known: list[str], reflog: list[ReflogEntry]) -> list[ReflogEntry]:
    """Returns the entries that came after `known`, oldest first; none if that place is lost."""
    lines = _as_text(reflog)
    for count in range(len(lines) + 1):
        if lines[count : count + _REFLOG_ENTRIES_KEPT] == known:
            return reflog[:count][::-1]
    return []


def _as_text(reflog: list[ReflogEntry]) -> list[str]:
    return [" ".join(entry) for entry in reflog]


def _changed_at(file: str) -> float:
    return os.lstat(file).st_ctime if os.path.lexists(file) else 0
