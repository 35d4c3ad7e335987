"""Finds what to show of the commit that made a reason stale: its headline, and part of its diff."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from agentgit.anchors.line_hashes import line_key, split_lines
from agentgit.authorship.working_files import MAX_FILE_BYTES
from agentgit.git.commit_headlines import Headline, headlines
from agentgit.git.file_edits import FileEdit, edits_by_commit
from agentgit.git.history import merged_by
from agentgit.git.line_diff import ChangedRange, changed_ranges
from agentgit.git.objects import read_blob
from agentgit.model.anchor import Anchor
from agentgit.model.ids import BlobId, CommitId, RecordId, RepoPath, is_hash
from agentgit.status.status import Status
from agentgit.status.view import RevisionView

MAX_DIFF_LINES = 60
_MAX_FILES = 3
_MAX_MERGED_COMMITS = 500
_CONTEXT = 3
_VERSIONS_IN_MEMORY = 64
_COMMON_LINE = 20  # a line that a file has more often than this says little about where code is

ADDED, REMOVED, KEPT, GAP = "+", "-", " ", "@"


class DiffLine(NamedTuple):
    sign: str  # ADDED, REMOVED, KEPT, or GAP where lines are passed over
    text: str


class FileDiff(NamedTuple):
    path: RepoPath
    lines: list[DiffLine]
    left_out: int  # lines past `MAX_DIFF_LINES`


class StaleCause(NamedTuple):
    commit: Headline
    merge: Headline | None  # the merge that the verdict names, if `commit` came in by one
    diffs: list[FileDiff]


class _Version(NamedTuple):
    """One version of a file."""

    lines: list[bytes]
    keys: list[str]  # the hashes of the lines that are not blank
    positions: list[int]  # where each of those is in `lines`

    def holds(self, anchor: Anchor) -> bool:
        return bool(anchor.lines) and f" {' '.join(anchor.lines)} " in f" {' '.join(self.keys)} "

    def span_of(self, anchor: Anchor) -> range | None:
        """The lines that agree best with the anchor's; the nearest to its old place, in a tie."""
        places: dict[str, list[int]] = {}
        for number, key in enumerate(self.keys):
            places.setdefault(key, []).append(number)
        votes: Counter[int] = Counter()
        for offset, key in enumerate(anchor.lines):
            if len(found := places.get(key, ())) <= _COMMON_LINE:
                votes.update(number - offset for number in found)
        if not votes:
            return None
        start = max(votes, key=lambda n: (votes[n], -abs(self.positions[max(n, 0)] - anchor.start)))
        last = min(start + len(anchor.lines), len(self.keys)) - 1
        return range(self.positions[max(start, 0)], self.positions[last] + 1)


def stale_causes(
    view: RevisionView,
    statuses: Sequence[Status],
    names_of: Callable[[Status], set[RepoPath]],
) -> dict[RecordId, StaleCause]:
    """`names_of` gives the files whose changes may be shown for a record, by all their names."""
    blamed = {}
    for status in sorted(statuses, key=lambda status: status.record.paths):
        since = status.freshness.stale_since if status.freshness else None
        if since and is_hash(since):
            blamed[CommitId(since), status.record.id] = status
    finder = _CauseFinder(view, {commit for commit, _ in blamed})
    return {
        record_id: finder.cause(commit, status.record.anchors, names_of(status))
        for (commit, record_id), status in blamed.items()
    }


class _CauseFinder:
    def __init__(self, view: RevisionView, commits: set[CommitId]) -> None:
        self._repo = view.repo
        self._redactor = view.index.workspace.redactor
        merges = merged_by(view.repo, commits) if commits else {}
        self._merged = {merge: its[:_MAX_MERGED_COMMITS] for merge, its in merges.items()}
        self._headlines = headlines(view.repo, commits.union(*self._merged.values()))
        plain = {commit for commit, headline in self._headlines.items() if not headline.is_merge}
        self._edits = edits_by_commit(view.repo, commits | plain)
        self._version = lru_cache(_VERSIONS_IN_MEMORY)(self._read_version)
        self._changes = lru_cache(_VERSIONS_IN_MEMORY)(self._compare)
        self._masked = lru_cache(_VERSIONS_IN_MEMORY)(self._masked_lines)

    def cause(
        self, commit: CommitId, anchors: Sequence[Anchor], names: set[RepoPath]
    ) -> StaleCause:
        merge = None
        if culprit := self._merged_culprit(commit, anchors, names):
            merge = self._headlines[commit]
            commit = culprit
        diffs = self._diffs(commit, anchors, names)
        return StaleCause(self._headlines[commit], merge, diffs)

    def _merged_culprit(
        self, merge: CommitId, anchors: Sequence[Anchor], names: set[RepoPath]
    ) -> CommitId | None:
        """Of the commits that a merge brought, the one that changed the code.

        None if `merge` is no merge, or made the change itself, as in settling a conflict.
        """
        suspects = {}  # newest first
        for commit in self._merged.get(merge, ()):
            if not self._headlines[commit].is_merge and (edits := self._edits_in(commit, names)):
                suspects[commit] = edits
        for commit, edits in suspects.items():
            if any(self._breaks(edit, anchor) for edit in edits for anchor in anchors):
                return commit
        # Its own lines are as they were, or it has none: see who made the change around them.
        wanted = self._changed_lines(merge, anchors, names) if suspects else set()
        shared = {c: len(wanted & self._changed_lines(c, anchors, names)) for c in suspects}
        return max(shared, key=shared.__getitem__) if any(shared.values()) else None

    def _edits_in(self, commit: CommitId, names: set[RepoPath]) -> list[FileEdit]:
        edits = self._edits[commit]
        return [edit for edit in edits if edit.path in names or edit.old_path in names]

    def _breaks(self, edit: FileEdit, anchor: Anchor) -> bool:
        was_whole = self._version(edit.old_blob).holds(anchor)
        return was_whole and not self._version(edit.blob).holds(anchor)

    def _changed_lines(
        self, commit: CommitId, anchors: Sequence[Anchor], names: set[RepoPath]
    ) -> set[tuple[str, bytes]]:
        lines: set[tuple[str, bytes]] = set()
        for edit in self._edits_in(commit, names):
            old, new = self._version(edit.old_blob).lines, self._version(edit.blob).lines
            for change in self._changes_near(edit, anchors):
                lines.update((REMOVED, old[n]) for n in change.old if old[n].strip())
                lines.update((ADDED, new[n]) for n in change.new if new[n].strip())
        return lines

    def _diffs(
        self, commit: CommitId, anchors: Sequence[Anchor], names: set[RepoPath]
    ) -> list[FileDiff]:
        edits = self._edits_in(commit, names)
        breaking = [edit for edit in edits if any(self._breaks(edit, one) for one in anchors)]
        diffs = []
        for edit in (breaking or edits)[:_MAX_FILES]:
            if near := self._changes_near(edit, anchors):
                old, new = self._masked(edit.old_blob), self._masked(edit.blob)
                lines = _unified(old, new, near, self._changes(edit.old_blob, edit.blob))
                shown = lines[:MAX_DIFF_LINES]
                diffs.append(FileDiff(edit.path, shown, len(lines) - len(shown)))
        return diffs

    def _masked_lines(self, blob: BlobId | None) -> list[bytes]:
        """A commit may have changed the code just to take a secret out of it."""
        lines = list(self._version(blob).lines)
        text = b"\n".join(lines).decode(errors="replace")
        for secret in self._redactor.find(text):
            first = text.count("\n", 0, secret.start)
            for position in range(first, first + text.count("\n", secret.start, secret.end) + 1):
                lines[position] = b"[a line with a secret]"
        return lines

    def _changes_near(self, edit: FileEdit, anchors: Sequence[Anchor]) -> list[ChangedRange]:
        """A file's changes on the anchors' lines, or else those nearest to them."""
        old = self._version(edit.old_blob)
        changes = self._changes(edit.old_blob, edit.blob)
        spans = [span for anchor in anchors if (span := old.span_of(anchor))]
        if not spans or not changes:
            return changes
        distances = [min(_distance(change.old, span) for span in spans) for change in changes]
        limit = max(min(distances), 1)
        near = zip(changes, distances, strict=True)
        return [_trimmed(change, spans) for change, distance in near if distance <= limit]

    def _compare(self, old: BlobId | None, new: BlobId | None) -> list[ChangedRange]:
        return changed_ranges(self._version(old).lines, self._version(new).lines)

    def _read_version(self, blob: BlobId | None) -> _Version:
        content = read_blob(self._repo, blob, MAX_FILE_BYTES) if blob else None
        lines = split_lines(content or b"") or []
        keys = {position: key for position, key in enumerate(map(line_key, lines)) if key}
        return _Version(lines, list(keys.values()), list(keys))


def _distance(one: range, other: range) -> int:
    """0 where they overlap, and 1 where they touch."""
    return max(one.start - other.stop + 1, other.start - one.stop + 1, 0)


def _trimmed(change: ChangedRange, spans: list[range]) -> ChangedRange:
    """Of a long removal, such as of a whole file, only the lines around the anchors'."""
    inside = [span for span in spans if not _distance(change.old, span)]
    if not inside or len(change.old) <= MAX_DIFF_LINES // 2:
        return change
    start = max(change.old.start, min(span.start for span in inside) - _CONTEXT)
    stop = min(change.old.stop, max(span.stop for span in inside) + _CONTEXT)
    return ChangedRange(range(start, stop), change.new)


def _unified(
    old: list[bytes], new: list[bytes], shown: list[ChangedRange], every: list[ChangedRange]
) -> list[DiffLine]:
    """The `shown` changes with their context, which stops short of `every` other change."""
    changed = {position for change in every for position in change.old}
    insertions = {change.old.start for change in every if not change.old}
    insertions -= {change.old.start for change in shown}
    lines: list[DiffLine] = []
    reached = -1

    def add(sign: str, source: list[bytes], positions: range) -> None:
        lines.extend(DiffLine(sign, source[n].decode(errors="replace")) for n in positions)

    for number, change in enumerate(shown):
        start = change.old.start
        floor = max(change.old.start - _CONTEXT, reached, 0)
        while start > floor and start - 1 not in changed and start not in insertions:
            start -= 1
        stop = change.old.stop
        next_start = shown[number + 1].old.start if shown[number + 1 :] else len(old)
        ceiling = min(change.old.stop + _CONTEXT, next_start)
        while stop < ceiling and stop not in changed and stop not in insertions:
            stop += 1
        if start != reached:
            lines.append(DiffLine(GAP, f"line {start + 1}"))
        add(KEPT, old, range(start, change.old.start))
        add(REMOVED, old, change.old)
        add(ADDED, new, change.new)
        add(KEPT, old, range(change.old.stop, stop))
        reached = stop
    return lines
