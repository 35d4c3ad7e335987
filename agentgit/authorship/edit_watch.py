"""Logs what an agent's editing tool changed, by comparing files before and after it runs."""

from typing import NamedTuple

from agentgit.authorship import edit_log
from agentgit.authorship.edit_log import LoggedEdit
from agentgit.authorship.file_copies import keep_copy, read_copy
from agentgit.authorship.hook_state import EDITED, HookState
from agentgit.authorship.pending_edits import settle_waiting_edits
from agentgit.authorship.working_files import read_text_file
from agentgit.git.ignored_files import not_ignored
from agentgit.git.repo import Head
from agentgit.model.client_events import AfterEdit
from agentgit.model.ids import RepoPath

_MAX_WAITING_EDITS = 200


class FileChange(NamedTuple):
    """A working file before and after a tool ran. Where there is no file, it is empty."""

    path: RepoPath
    old: bytes
    new: bytes


def before_edit(state: HookState, call_id: str, paths: list[RepoPath]) -> None:
    """Copies the files. An ignored file is never copied, since it may hold secrets."""
    copies = {path: keep_copy(state, path) for path in not_ignored(state.workspace.repo, paths)}
    state.begin_call(call_id, {"copies": copies})


def after_edit(state: HookState, event: AfterEdit, paths: list[RepoPath]) -> list[FileChange]:
    """Returns what it logged."""
    repo = state.workspace.repo
    before = state.end_call(event.call_id)
    if event.amended_by_user:
        return []
    copies = before["copies"] if before else dict.fromkeys(not_ignored(repo, paths))
    head = repo.head()
    changes = []
    for path, version in copies.items():
        # The client's word comes first: a person may have saved while it awaited approval.
        if event.original is not None and len(paths) == 1:
            old: bytes | None = event.original
        else:
            old = read_copy(state, version)
        new = read_text_file(state.root, path)
        if old is not None and new is not None and old != new:
            log_edit(state, path, old, new, head)
            changes.append(FileChange(path, old, new))
    if edit_log.count_waiting(state.workspace) > _MAX_WAITING_EDITS:
        settle_waiting_edits(state.workspace)
    return changes


def log_edit(state: HookState, path: RepoPath, old: bytes, new: bytes, head: Head) -> None:
    """Logs that the session changed a file from `old` to `new`."""
    edit = LoggedEdit(path, old, new, head, state.workspace.writer)
    edit_log.add_waiting(state.workspace, state.session_key, edit)
    state.mark(EDITED)
