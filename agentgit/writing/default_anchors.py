"""Anchors an entry that names no place on the lines that its session has just changed."""

import os
from typing import NamedTuple

from agentgit.anchors.create import Anchorer
from agentgit.anchors.line_hashes import digest, split_lines
from agentgit.anchors.line_ranges import as_ranges
from agentgit.authorship.edit_log import Entry
from agentgit.authorship.line_ownership import LineOwnership
from agentgit.authorship.working_files import MAX_FILE_BYTES, read_text_file
from agentgit.authorship.written_lines import Edit
from agentgit.git.generated_files import hand_written_files
from agentgit.git.ignored_files import is_ignored
from agentgit.git.line_diff import changed_ranges
from agentgit.git.objects import read_blobs
from agentgit.model.anchor import MAX_ANCHOR_LINES
from agentgit.model.ids import RepoPath
from agentgit.model.record import Json
from agentgit.system.files import read_state, write_state
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace
from agentgit.writing.recent_changes import RecentChanges

MAX_PLACES = 20  # one reason hardly explains more
_MOST_FILES = 200
_MOST_REMEMBERED = 1000
_GAP = 3  # changed lines this close are one place


class _Place(NamedTuple):
    path: RepoPath
    lines: list[bytes]  # of the whole file
    span: range


class DefaultAnchors:
    """The places that changed since the session's last entry; if none did, that entry's."""

    def __init__(self, workspace: Workspace, changes: RecentChanges) -> None:
        self._workspace = workspace
        session_key = os.path.basename(Session(workspace).hooks_folder)
        self._file = workspace.worktree_file("sessions", f"{session_key}.anchored.json")
        self._state = read_state(self._file)
        self._places = _changed_places(workspace, changes)
        explained = set(self._state.get("explained", ()))
        self._chosen = [key for key in self._places if key not in explained]
        if not self._chosen:
            self._chosen = [key for key in self._state.get("last", ()) if key in self._places]

    def anchors(self) -> list[Json]:
        workspace = self._workspace
        if len(self._chosen) > MAX_PLACES:
            workspace.warn(f"not anchored, since over {MAX_PLACES} places changed; give --at")
            return []
        anchorers: dict[RepoPath, Anchorer] = {}
        anchors = []
        for path, lines, span in (self._places[key] for key in self._chosen):
            if path not in anchorers:
                if is_ignored(workspace.repo, path):
                    continue
                anchorers[path] = Anchorer(path, lines, workspace.redactor)
            if anchor := anchorers[path].span(span):
                anchors.append(anchor)
        return anchors

    def remember(self) -> None:
        """Call it once the entry is stored, so that the next is about the changes that follow."""
        explained = list(dict.fromkeys([*self._state.get("explained", ()), *self._chosen]))
        last = self._chosen if len(self._chosen) <= MAX_PLACES else []
        try:
            write_state(self._file, {"explained": explained[-_MOST_REMEMBERED:], "last": last})
        except OSError as error:
            self._workspace.warn(f"the next entry may be anchored here too: {error.strerror}")


def _changed_places(workspace: Workspace, changes: RecentChanges) -> dict[str, _Place]:
    """Each run of new lines, by a hash that stays the same when the lines shift."""
    edits = _replayed(workspace, changes.edits) + _uncommitted(workspace, changes.files)
    wanted = hand_written_files(workspace.repo, [edit.path for edit in edits])
    places = {}
    for path, old, new in edits:
        before, lines = split_lines(old), split_lines(new)
        if path not in wanted or before is None or lines is None:
            continue
        added = [n for _, span in changed_ranges(before, lines) for n in span if lines[n].strip()]
        for span in as_ranges(added, _GAP):
            if len(span) <= MAX_ANCHOR_LINES:
                key = digest(b"\n".join([os.fsencode(path), *lines[span.start : span.stop]]))
                while key in places:  # the same edit, made twice in a file
                    key += "+"
                places[key] = _Place(path, lines, span)
    return places


def _replayed(workspace: Workspace, entries: list[Entry]) -> list[Edit]:
    """Each file without the session's lines, and as it is now."""
    files: dict[RepoPath, LineOwnership] = {}
    for edit in filter(None, map(Entry.read, entries)):
        if edit.path not in files:
            files[edit.path] = LineOwnership(edit.path, edit.old)
        files[edit.path].change_by_others(edit.old)
        files[edit.path].change_by_session(edit.new)
    edits = []
    for path, lines in files.items():
        if now := read_text_file(workspace.repo.worktree(), path):
            lines.change_by_others(now)
            edits.append(Edit(path, lines.net_edit().old, now))
    return edits


def _uncommitted(workspace: Workspace, paths: list[RepoPath]) -> list[Edit]:
    repo = workspace.repo
    paths = [path for path in paths[:_MOST_FILES] if "\n" not in path]
    committed = read_blobs(repo, [f"HEAD:{path}" for path in paths], MAX_FILE_BYTES)
    return [
        Edit(path, old or b"", read_text_file(repo.worktree(), path) or b"")
        for path, old in zip(paths, committed, strict=True)
    ]
