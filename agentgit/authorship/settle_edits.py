"""Turns the log of edits into `change` records."""

import time
from typing import NamedTuple

from agentgit.authorship import edit_log
from agentgit.authorship.change_records import record_change
from agentgit.authorship.edit_log import Entry
from agentgit.authorship.line_ownership import LineOwnership
from agentgit.authorship.working_files import read_text_file
from agentgit.authorship.written_lines import anchors_of_edits
from agentgit.git.generated_files import hand_written_files
from agentgit.git.repo import Head
from agentgit.model.ids import CommitId, RepoPath, printable
from agentgit.model.record import Json
from agentgit.system.files import remove
from agentgit.system.locks import Lock
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer

_KEPT_NS = 24 * 3600 * 10**9

_EntriesByPath = dict[RepoPath, list[Entry]]


class _EditedFile(NamedTuple):
    """All of one session's edits to a file on top of one commit."""

    lines: LineOwnership
    entries: list[Entry]
    # Of the last edit:
    time_ns: int
    head: Head
    writer: Writer


def settle_edits(workspace: Workspace) -> None:
    """Records who wrote what, for every session that has edits waiting in this worktree."""
    if workspace.read_only or workspace.repo.root is None:
        return
    with Lock(workspace.worktree_file("edits.lock")):
        entries = edit_log.entries(workspace)
        for key in dict.fromkeys(entry.session_key for entry in entries if entry.is_waiting):
            own_entries = [entry for entry in entries if entry.session_key == key]
            _settle_session(workspace, key, own_entries)
        for entry in entries:
            if time.time_ns() - entry.time_ns > _KEPT_NS:
                remove(entry.file)


def _settle_session(workspace: Workspace, session_key: str, entries: list[Entry]) -> None:
    current = workspace.repo.resolve("HEAD")
    for commit, by_path in _by_commit_and_path(entries).items():
        files = _replay_files_with_waiting_edits(by_path)
        if not files:
            continue
        if commit == current:
            _take_in_working_files(workspace, files)
        _record(workspace, files, current)
        for file in files.values():
            net = file.lines.net_edit()
            summed_up = edit_log.LoggedEdit(net.path, net.old, net.new, file.head, file.writer)
            edit_log.add_settled(workspace, session_key, summed_up, file.time_ns)
            for entry in file.entries:
                remove(entry.file)


def _by_commit_and_path(entries: list[Entry]) -> dict[CommitId | None, _EntriesByPath]:
    """Groups the entries by what they edited, and deletes the damaged ones."""
    groups: dict[CommitId | None, _EntriesByPath] = {}
    for entry in entries:
        if edit := entry.read():
            by_path = groups.setdefault(edit.head.commit, {})
            by_path.setdefault(edit.path, []).append(entry)
        else:
            remove(entry.file)
    return groups


def _replay_files_with_waiting_edits(by_path: _EntriesByPath) -> dict[RepoPath, _EditedFile]:
    files = {}
    for path, entries in by_path.items():
        if any(entry.is_waiting for entry in entries) and (file := _replay(entries)):
            files[path] = file
    return files


def _replay(entries: list[Entry]) -> _EditedFile | None:
    """Replays one file's entries. They are read again here, so that only one is in memory."""
    file = None
    for entry in entries:
        edit = entry.read()
        if edit is None:
            continue
        lines: LineOwnership = file.lines if file else LineOwnership(edit.path, edit.old)
        lines.change_by_others(edit.old)
        lines.change_by_session(edit.new)
        file = _EditedFile(lines, entries, entry.time_ns, edit.head, edit.writer)
    return file


def _take_in_working_files(workspace: Workspace, files: dict[RepoPath, _EditedFile]) -> None:
    """Takes in what others have changed since the session's last edit."""
    for path, file in files.items():
        content = read_text_file(workspace.repo.worktree(), path)
        if content is not None:
            file.lines.change_by_others(content)


def _record(
    workspace: Workspace, files: dict[RepoPath, _EditedFile], current: CommitId | None
) -> None:
    """Stores the session's lines in its own name, as of the commit that it edited."""
    repo = workspace.repo
    edits = []
    for path in hand_written_files(repo, list(files)):
        edits += files[path].lines.edits_to_credit()
    last = max(files.values(), key=lambda file: file.time_ns)
    commit, branch = last.head
    anchors = anchors_of_edits(workspace, edits, commit)
    if not anchors:
        return

    fields: Json = {"head": commit, "branch": printable(branch) if branch else None}
    if not (commit and current and repo.is_ancestor(commit, current)):
        fields["base"] = None  # it would be that of the branch checked out since
    own_writer = workspace.writer
    workspace.writer = last.writer
    try:
        record_change(workspace, anchors, fields)
    finally:
        workspace.writer = own_writer
