"""Chooses which dead ends and decisions to show an agent for a file."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest

from agentgit.anchors.line_hashes import distinctive_keys, split_lines
from agentgit.authorship.hook_state import HookState
from agentgit.authorship.working_files import read_text_file
from agentgit.index.file_record_queries import count_of_kinds, has_anchors_on
from agentgit.index.index import Index
from agentgit.index.queries import records_by_id
from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.json_hash import json_hash
from agentgit.model.record import DecisionRecord, Record
from agentgit.recall.brief_lines import PREFACE, entry_line, quoted_text
from agentgit.recall.relevant_records import RelevantRecords
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView

_TITLES = {"dead_end": "Dead end", "decision": "Decision"}
_MORE = "There may be more: use the agentgit `blame` tool on the file."
_MAX_SHOWN = 6  # for one file at one time
_MAX_JUDGED = 30
_MAX_CANDIDATES = 100  # of each kind
_MAX_LINE_KEYS = 40  # that are kept for a deferred record
_LONG_HISTORY = 3000  # commits; too many to read for every file that an agent opens


@contextmanager
def open_file_records(state: HookState) -> Iterator["FileRecords"]:
    """Yields a `FileRecords` that judges records by the working files."""
    with RevisionView(Index(state.workspace)) as view:
        yield FileRecords(state, view)


class FileRecords:
    """Builds one warning. A record is shown once to a session, and once to each subagent."""

    def __init__(self, state: HookState, view: RevisionView) -> None:
        self._state = state
        self._view = view
        self._shown_marks = state.shown_marks
        self._lines: list[str] = []
        self._record_count = count_of_kinds(view.index, _TITLES)
        # While this stays the same, a second search for a file's records is not worth making.
        self.stamp = json_hash([self._record_count, view.commit, view.branch])

    def show_most_relevant(self, path: RepoPath, skip: Container[RecordId]) -> dict[RecordId, str]:
        """Shows a file's first few records. Returns the rest, each with the hashes of its lines."""
        lines = split_lines(read_text_file(self._state.root, path) or b"") or []
        line_keys = distinctive_keys(lines)
        if not self._may_have_records(path, line_keys):
            return {}
        candidates = [record for record in self._candidates(path) if record.id not in skip]
        deferred = self._show(path, candidates)
        if deferred and self._lines:
            self._lines.append(_MORE)
        return {record.id: _own_lines(record, line_keys) for record in deferred}

    def show(self, path: RepoPath, ids: list[RecordId]) -> None:
        if ids:
            self._show(path, records_by_id(self._view.index, ids)[::-1])

    def text(self) -> str:
        """Returns the warning, which is empty if nothing was shown."""
        if not self._lines:
            return ""
        return "\n".join([f"agentgit: {PREFACE}", *self._lines])

    def _may_have_records(self, path: RepoPath, line_keys: set[str]) -> bool:
        """In a long history, a file whose name and lines no record knows is not traced back."""
        if not self._record_count:
            return False
        if has_anchors_on(self._view.index, path, line_keys):
            return True
        return not self._view.repo.resolve(f"HEAD~{_LONG_HISTORY}")

    def _candidates(self, path: RepoPath) -> list[Record]:
        """Returns the file's dead ends and decisions in turn, the most relevant of each first."""
        relevant = RelevantRecords(self._view, [path])
        by_kind = [relevant.candidates(kind, _MAX_CANDIDATES).records for kind in _TITLES]
        return [record for record in chain(*zip_longest(*by_kind)) if record]

    def _show(self, path: RepoPath, records: list[Record]) -> list[Record]:
        """Shows those that are new to the agent and still hold. Returns any that had no room."""
        unseen = [record for record in records if self._is_new_to_agent(record)]
        shown = 0
        for position, status in enumerate(status_of(self._view, unseen[:_MAX_JUDGED])):
            if shown == _MAX_SHOWN:
                return unseen[position:]
            record = status.record
            if not _is_worth_showing(status) or not self._state.mark(self._shown_marks, record.id):
                continue
            if not shown:
                self._lines.append(f"About {quoted_text(path, 60)}:")
            entry = entry_line(status, terse=False).removeprefix("- ")
            self._lines.append(f"{_TITLES[record.kind]} {entry}")
            shown += 1
        return unseen[_MAX_JUDGED:]

    def _is_new_to_agent(self, record: Record) -> bool:
        is_its_own = record.session == self._state.workspace.writer.session
        return not is_its_own and not self._state.has(self._shown_marks, record.id)


def _is_worth_showing(status: Status) -> bool:
    if status.ended:
        return False
    if isinstance(status.record, DecisionRecord):
        return bool(status.merged) and not status.is_stale
    return True  # a dead end's code is usually gone, but its lesson holds


def _own_lines(record: Record, line_keys: set[str]) -> str:
    """Returns the hashes of those of a file's lines that the record is anchored on."""
    keys = [key for anchor in record.anchors for key in anchor.lines if key in line_keys]
    return " ".join(keys[:_MAX_LINE_KEYS])
