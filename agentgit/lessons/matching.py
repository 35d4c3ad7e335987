"""Decides whether a change brings back the code that a fingerprint was taken of."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from agentgit.anchors.line_hashes import line_key, split_lines
from agentgit.lessons.token_shapes import shapes_of
from agentgit.model.fingerprint import Fingerprint, Hashes
from agentgit.model.ids import RepoPath

MAX_FILE_BYTES = 1 << 20  # a larger file is neither fingerprinted nor searched
THRESHOLD = 0.7  # of a fingerprint's shapes, and of its words
_THRESHOLD_IF_SHORT = 0.9  # of its shapes
_CONTEXT_LINES = 30  # around an edit, in which the rest of a copy is looked for
_STEP_LINES = 100  # a long addition is judged two steps at a time, since a copy is in one place
_LEAST_GAIN = 0.1
_MOST_OF_THE_MISSING = 0.8
_FEWEST_MISSING = 6
_FEW_LINES = 4  # of which all must be there


class FileVersions(NamedTuple):
    """A file before and after a change. Where it does not exist, it is empty."""

    path: RepoPath
    old: bytes
    new: bytes

    @property
    def is_too_large(self) -> bool:
        return max(len(self.old), len(self.new)) > MAX_FILE_BYTES

    def lines(self) -> tuple[list[bytes], list[bytes]]:
        """The old lines and the new. A version that is binary or too large has none."""
        if self.is_too_large:
            return [], []
        return split_lines(self.old) or [], split_lines(self.new) or []


class Passage:
    """Some lines of a file, hashed on demand."""

    def __init__(self, path: RepoPath, lines: Sequence[bytes]) -> None:
        self.path = path
        self.lines = lines

    @cached_property
    def hashes(self) -> Fingerprint:
        """All that a fingerprint of any part of it could hold."""
        shapes = shapes_of(self.path, self.lines)
        lines = line_hashes(self.lines)
        return Fingerprint(frozenset(shapes.code | shapes.prose), frozenset(shapes.words), lines)

    @property
    def keys(self) -> Hashes:
        """The hashes by which the index finds the fingerprints that may be here."""
        return self.hashes.shapes | self.hashes.lines

    def holds(self, fingerprint: Fingerprint) -> bool:
        """Whether enough of the fingerprint is here."""
        if fingerprint.only_in not in ("", self.path):
            return False
        if len(fingerprint.lines) in range(1, _FEW_LINES + 1):
            return fingerprint.lines <= self.hashes.lines
        here = self.hashes
        of_shapes = _THRESHOLD_IF_SHORT if fingerprint.is_short else THRESHOLD
        return (
            _has_share(here.shapes, fingerprint.shapes, of_shapes)
            and _has_share(here.words, fingerprint.words, THRESHOLD)
            and _has_share(here.lines, fingerprint.lines, THRESHOLD)
        )

    def count(self, fingerprint: Fingerprint) -> int:
        """How many of the fingerprint's hashes are here."""
        pairs = zip(_sets(fingerprint), _sets(self.hashes), strict=True)
        return sum(len(wanted & here) for wanted, here in pairs)


class Edit(NamedTuple):
    """One changed stretch of a file, with the lines around it."""

    before: Passage
    after: Passage
    removed: Passage
    added: Passage
    line: int  # the first that it adds, counted from 1

    def share_brought_back(self, fingerprint: Fingerprint) -> float:
        """How much of the fingerprint is there after the edit; 0 unless the edit brings it back."""
        if not self.after.holds(fingerprint):
            return 0
        # A whole new copy counts even beside an old one.
        is_brought_back = _brings_back(self.removed, self.added, fingerprint) or _brings_back(
            self.before, self.after, fingerprint
        )
        return self.after.count(fingerprint) / _size(fingerprint) if is_brought_back else 0

    def first_line_of(self, fingerprint: Fingerprint) -> int:
        """Where the copy starts: the last added line from which on all that was found is there."""
        path, lines = self.added.path, self.added.lines
        found = self.added.count(fingerprint)

        def misses_some(start: int) -> bool:
            return Passage(path, lines[start:]).count(fingerprint) < found

        return self.line + max(0, bisect_left(range(len(lines)), True, key=misses_some) - 1)


def line_hashes(lines: Iterable[bytes]) -> Hashes:
    return frozenset(int(key, 16) for key in map(line_key, lines) if key)


def edits_of(file: FileVersions) -> list[Edit]:
    """The stretches in which a file changes. Changes that lie close together are one stretch."""
    old, new = file.lines()
    edits = []
    for old_span, new_span in _changed_stretches(old, new):
        before = Passage(file.path, _with_context(old, old_span))
        removed = Passage(file.path, old[old_span.start : old_span.stop])
        last_start = max(new_span.start, new_span.stop - _STEP_LINES - 1)
        for start in range(new_span.start, last_start + 1, _STEP_LINES):
            span = range(start, min(start + 2 * _STEP_LINES, new_span.stop))
            after = Passage(file.path, _with_context(new, span))
            added = Passage(file.path, new[span.start : span.stop])
            edits.append(Edit(before, after, removed, added, start + 1))
    return edits


def _brings_back(before: Passage, after: Passage, fingerprint: Fingerprint) -> bool:
    if not after.holds(fingerprint):
        return False
    had = before.count(fingerprint)
    gained = after.count(fingerprint) - had
    if not before.holds(fingerprint):
        return gained >= _LEAST_GAIN * _size(fingerprint)
    # The attempt was a small change to code that still stands, so most of it was always there.
    missing = _size(fingerprint) - had
    return missing >= _FEWEST_MISSING and gained >= _MOST_OF_THE_MISSING * missing


def _has_share(here: Hashes, wanted: Hashes, share: float) -> bool:
    return len(wanted & here) >= share * len(wanted)


def _sets(fingerprint: Fingerprint) -> tuple[Hashes, ...]:
    return fingerprint.shapes, fingerprint.words, fingerprint.lines


def _size(fingerprint: Fingerprint) -> int:
    return sum(map(len, _sets(fingerprint)))


def _with_context(lines: list[bytes], span: range) -> list[bytes]:
    return lines[max(0, span.start - _CONTEXT_LINES) : span.stop + _CONTEXT_LINES]


def _changed_stretches(old: list[bytes], new: list[bytes]) -> list[tuple[range, range]]:
    """The old and the new lines of each stretch."""
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[-1 - n] != new[-1 - n]), shorter - head)
    old_span, new_span = range(head, len(old) - tail), range(head, len(new) - tail)
    if not new or not (old_span or new_span):
        return []
    if min(len(old_span), len(new_span)) <= _CONTEXT_LINES:
        return [(old_span, new_span)]
    # Imported late: most edits are in one place, and the hook before an edit has little time.
    from agentgit.git.line_diff import changed_ranges

    stretches: list[tuple[range, range]] = []
    for old_span, new_span in changed_ranges(old, new):
        if stretches and new_span.start - stretches[-1][1].stop <= _CONTEXT_LINES:
            old_above, new_above = stretches.pop()
            old_span = range(old_above.start, old_span.stop)
            new_span = range(new_above.start, new_span.stop)
        stretches.append((old_span, new_span))
    return stretches
