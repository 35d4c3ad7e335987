"""Finds the other files that a record's code may have moved to.

They are only candidates. Following the lines through each file's history decides.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from agentgit.anchors.line_hashes import remembered_line_key, split_lines
from agentgit.git.file_edits import FileEdit, edits_between, edits_by_commit
from agentgit.git.history import empty_tree
from agentgit.git.objects import look_up, read_blob
from agentgit.model.anchor import Anchor, search_keys
from agentgit.model.ids import BlobId, CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.status.view import RevisionView

MAX_FILES_OF_A_COMMIT = 200
MAX_FILES_SINCE_WRITTEN = 2000
MAX_SEARCHED_BYTES = 1 << 20


def holds_most_of(anchor: Anchor, line_keys: Collection[str]) -> bool:
    own = set(anchor.lines)
    return 2 * len(own.intersection(line_keys)) > len(own)


def identifying_keys(record: Record) -> set[str]:
    """The hashes of a few of its lines, of which a file that holds its code has some."""
    keys: set[str] = set()
    for anchor in record.anchors:
        own = set(anchor.lines)
        keys |= own.intersection(search_keys(anchor.stored)) or own
    return keys


class _Search(NamedTuple):
    """The files that held a record's code, as of a commit."""

    commit: CommitId | None
    paths: list[RepoPath]


class MovedCode:
    def __init__(self, view: RevisionView) -> None:
        self._view = view
        self._repo = view.repo
        self._edits: dict[CommitId, list[FileEdit]] = {}
        self._added_keys: dict[FileEdit, set[str]] = {}
        self._blob_keys: dict[BlobId | None, set[str]] = {}

    def prepare_commits(self, commits: Iterable[CommitId]) -> None:
        """Read what many commits changed with one call of git."""
        self._edits |= edits_by_commit(self._repo, set(commits) - self._edits.keys())

    def is_known(self, record: Record, path: RepoPath, commit: CommitId) -> bool:
        return (record.id, commit) in self._view.known.of_file(path).rows

    def renamed_by(self, commit: CommitId, path: RepoPath) -> RepoPath | None:
        """The name that a commit gave to a file."""

        def work_out() -> RepoPath | None:
            self.prepare_commits([commit])
            renames = (edit for edit in self._edits[commit] if edit.old_path != edit.path)
            return next((edit.path for edit in renames if edit.old_path == path), None)

        return self._view.known.of_file(path).ask(commit, work_out)

    def renamed_uncommitted(self, path: RepoPath) -> RepoPath | None:
        return self._uncommitted_renames.get(path)

    def moved_by(self, commit: CommitId, record: Record, path: RepoPath) -> list[RepoPath]:
        """The files to which a commit added most of one of the record's anchors."""

        def work_out() -> list[RepoPath]:
            self.prepare_commits([commit])
            others = [edit for edit in self._edits[commit] if edit.path != path]
            edits = others[:MAX_FILES_OF_A_COMMIT]
            return [edit.path for edit in edits if self._brings(edit, record.anchors)]

        return self._view.known.of_file(path).ask((record.id, commit), work_out)

    def holding_uncommitted(
        self, record: Record, apart_from: RepoPath | None = None
    ) -> list[RepoPath]:
        """The uncommitted files that hold most of one of the record's anchors."""
        return [
            path
            for path, keys in self._uncommitted_keys.items()
            if path != apart_from and any(holds_most_of(anchor, keys) for anchor in record.anchors)
        ]

    def holding_committed(self, record: Record) -> list[RepoPath]:
        """As `holding_uncommitted`, for the files that changed since the record was written.

        No commit shows a move that was squashed away, so only the content can.
        """
        self.prepare_search([record])
        return self._last_search(record).paths

    def was_sought(self, record: Record) -> bool:
        """Whether `holding_committed` knows its answer."""
        return self._last_search(record).commit == self._view.commit

    def _last_search(self, record: Record) -> _Search:
        fields = self._view.known.of_file(record.paths[0]).rows.get(record.id)
        return _Search(*fields) if fields else _Search(None, [])

    def keys_added_by(self, edits: list[FileEdit]) -> set[str]:
        """The hashes of the lines that some edits add to their files."""
        return set().union(*map(self._keys_added_by, edits[:MAX_FILES_SINCE_WRITTEN]))

    def prepare_search(self, records: Sequence[Record]) -> None:
        """Search for many records at once. Each search goes on from the commit of the last one."""
        tip = self._view.commit
        if not tip:
            return
        by_last_search: dict[CommitId | None, list[Record]] = {}
        for record in records:
            last = self._last_search(record).commit
            if last != tip:
                by_last_search.setdefault(last, []).append(record)
        for last, group in by_last_search.items():
            is_still_here = last and look_up(self._repo, [last])[0]
            since = last if last and is_still_here else self._oldest_start(group)
            edits = edits_between(self._repo, since, tip)
            changed = {edit.path for edit in edits}
            earlier = {r.id: self._last_search(r).paths for r in group}
            found = self._search(group, edits[:MAX_FILES_SINCE_WRITTEN], earlier)
            for record in group:
                unchanged = set(earlier[record.id]) - changed
                paths = sorted(unchanged | found[record.id])
                self._view.known.of_file(record.paths[0]).put(record.id, (tip, paths))

    def _search(
        self, records: list[Record], edits: list[FileEdit], earlier: dict[RecordId, list[RepoPath]]
    ) -> dict[RecordId, set[RepoPath]]:
        by_line: dict[str, list[Record]] = {}
        by_earlier_find: dict[RepoPath, list[Record]] = {}
        for record in records:
            for key in identifying_keys(record):
                by_line.setdefault(key, []).append(record)
            for path in earlier[record.id]:
                by_earlier_find.setdefault(path, []).append(record)
        found: dict[RecordId, set[RepoPath]] = {record.id: set() for record in records}
        for edit in edits:
            candidates = set(by_earlier_find.get(edit.path, ()))
            for key in self._keys_added_by(edit) & by_line.keys():
                candidates.update(by_line[key])
            for record in candidates:
                keys = self._keys_of(edit.blob)
                if any(holds_most_of(anchor, keys) for anchor in record.anchors):
                    found[record.id].add(edit.path)
        return found

    def _oldest_start(self, records: list[Record]) -> str:
        """The oldest commit that their writers started from; the empty tree if one is unknown."""
        ancestry = self._view.tracer.ancestry
        starts = {ancestry.writer_commits(record)[1] for record in records}
        known_starts = [start for start in starts if start]
        if len(known_starts) < len(starts):
            return empty_tree(self._repo)
        return min(known_starts, key=lambda start: ancestry.position(start) or 0)

    def _brings(self, edit: FileEdit, anchors: Sequence[Anchor]) -> bool:
        added = self._keys_added_by(edit)
        touched = (anchor for anchor in anchors if not added.isdisjoint(anchor.lines))
        return any(holds_most_of(anchor, self._keys_of(edit.blob)) for anchor in touched)

    def _keys_added_by(self, edit: FileEdit) -> set[str]:
        """Hashing is the cost, so only the lines that the file did not have are hashed."""
        if edit not in self._added_keys:
            added = self._lines_of(edit.blob)
            if added:
                added -= self._lines_of(edit.old_blob)
            self._added_keys[edit] = set(map(remembered_line_key, added))
        return self._added_keys[edit]

    def _keys_of(self, blob: BlobId | None) -> set[str]:
        if blob not in self._blob_keys:
            self._blob_keys[blob] = set(map(remembered_line_key, self._lines_of(blob)))
        return self._blob_keys[blob]

    def _lines_of(self, blob: BlobId | None) -> set[bytes]:
        content = read_blob(self._repo, blob, MAX_SEARCHED_BYTES) if blob else None
        return set(split_lines(content or b"") or ())

    @cached_property
    def _uncommitted_renames(self) -> dict[RepoPath, RepoPath]:
        changes = self._view.revision.uncommitted(self._repo)
        return {c.old: c.new for c in changes if c.old and c.new and c.old != c.new}

    @cached_property
    def _uncommitted_keys(self) -> dict[RepoPath, set[str]]:
        view = self._view
        small = [
            p for p in view.uncommitted_paths if len(view.read(p) or b"") <= MAX_SEARCHED_BYTES
        ]
        return {path: set(view.line_keys(path)) for path in small}
