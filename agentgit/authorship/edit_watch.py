"""Logs what an agent's editing tool changed, by comparing files before and after it runs.

Others may write to a file at the same time, so only what the tool was asked to write is its own.
"""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.authorship import edit_log
from agentgit.authorship.edit_log import LoggedEdit
from agentgit.authorship.file_copies import keep_copy, read_copy
from agentgit.authorship.hook_state import CALLS, EDITED, HookState
from agentgit.authorship.pending_edits import settle_waiting_edits
from agentgit.authorship.working_files import read_text_file
from agentgit.git.ignored_files import not_ignored
from agentgit.git.repo import Head
from agentgit.model.client_events import AfterEdit
from agentgit.model.file_edit import FileEdit
from agentgit.model.ids import RepoPath
from agentgit.system.files import read_state

_MAX_WAITING_EDITS = 200


class FileChange(NamedTuple):
    """A working file before and after a tool ran. Where there is no file, it is empty."""

    path: RepoPath
    old: bytes
    new: bytes


def before_edit(state: HookState, call_id: str, paths: list[RepoPath]) -> None:
    """Copies the files. An ignored file is never copied, since it may hold secrets."""
    copies = {path: keep_copy(state, path) for path in not_ignored(state.workspace.repo, paths)}
    state.begin_call(call_id, {"copies": copies, "time": time.time_ns()})


def after_edit(state: HookState, event: AfterEdit, paths: list[RepoPath]) -> list[FileChange]:
    """Returns what it logged."""
    try:
        changes = [] if event.amended_by_user else _log_changes(state, event, paths)
    finally:
        state.end_call(event.call_id)  # last, so that other sessions take it for running until now
    if edit_log.count_waiting(state.workspace) > _MAX_WAITING_EDITS:
        settle_waiting_edits(state.workspace)
    return changes


def _log_changes(state: HookState, event: AfterEdit, paths: list[RepoPath]) -> list[FileChange]:
    repo = state.workspace.repo
    before = read_state(state.file(CALLS, event.call_id))
    copies = before["copies"] if before else dict.fromkeys(not_ignored(repo, paths))
    head = repo.head()
    changes = []
    for path, version in copies.items():
        # The client's word comes first: a person may have saved while it awaited approval.
        if event.original is not None and len(event.files) == 1:
            old: bytes | None = event.original
        else:
            old = read_copy(state, version)
        new = read_text_file(state.root, path)
        if old is None or new is None or old == new:
            continue
        old = _without_the_tool(path, old, new, _edits_of(event, os.path.join(state.root, path)))
        if old is not None:
            log_edit(state, path, old, new, head)
            changes.append(FileChange(path, old, new))
    return changes


def _edits_of(event: AfterEdit, file: str) -> list[FileEdit]:
    """Returns what the tool was asked to do to a file. A move cannot be replayed on one file."""
    edits = [edit for edit in event.edits if os.path.realpath(edit.file) == file]
    return [] if any(edit.moved_to for edit in edits) else edits


def _without_the_tool(
    path: RepoPath, old: bytes, new: bytes, edits: Sequence[FileEdit]
) -> bytes | None:
    """Returns `new` as it would be without the tool's changes; None if none of them is left."""
    text: str | None = old.decode(errors="surrogateescape")
    for edit in edits:
        text = None if text is None else edit.applied_to(text)
    try:
        intended = None if text is None else text.encode(errors="surrogateescape")
    except UnicodeError:  # JSON can hold half of a character
        intended = None
    if not edits or intended == new:
        return old
    # Imported late: it loads the line diff, and usually nobody else has touched the file.
    from agentgit.authorship.own_changes import without_asked_edits

    return without_asked_edits(path, old, intended, new, edits)


def log_edit(state: HookState, path: RepoPath, old: bytes, new: bytes, head: Head) -> None:
    """Logs that the session changed a file from `old` to `new`."""
    edit = LoggedEdit(path, old, new, head, state.workspace.writer)
    edit_log.add_waiting(state.workspace, state.session_key, edit)
    state.mark(EDITED)
