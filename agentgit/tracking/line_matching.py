"""What became of the lines that a change removed: kept but for layout, moved, or edited."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentgit.anchors.line_hashes import without_layout, without_spacing
from agentgit.anchors.source_tokens import Source
from agentgit.git.line_diff import ChangedRange, changed_ranges

Replacement = tuple[Sequence[int], Sequence[int]]  # the ids of lines removed, and of lines added

_RUN_WEIGHT = 24  # characters that lines must share before their likeness is no accident
_NEARBY = 40  # how far ahead a rewrapped or edited line is looked for
_MAX_CANDIDATES = 20
_SIMILAR = 0.5
_WORD = re.compile(rb"[\w\x80-\xff]+|[^\w\s]")


class Successor(NamedTuple):
    """The added lines that take the place of a removed one."""

    lines: Sequence[int]
    same: bool  # only the layout differs
    regrouped: bool = False  # wrapped anew, perhaps along with its neighbours


def find_successors(
    path: str, text: Sequence[bytes] | Mapping[int, bytes], replacements: Sequence[Replacement]
) -> dict[int, Successor]:
    """The successor of each removed line that has one. `text` gives a line by its id."""
    return _Matcher(path, text).match(replacements)


class _Matcher:
    def __init__(self, path: str, text: Sequence[bytes] | Mapping[int, bytes]) -> None:
        self._path = path
        self._text = text
        self._bare: dict[int, bytes] = {}
        self._successors: dict[int, Successor] = {}
        self._taken: set[int] = set()

    def match(self, replacements: Sequence[Replacement]) -> dict[int, Successor]:
        hunks = [
            (self._without_blanks(old), self._without_blanks(new)) for old, new in replacements
        ]
        for old, new in hunks:
            self._pair_unchanged(old, new, _RUN_WEIGHT)
        self._pair_moved(hunks)
        for old, new in hunks:
            for old_gap, new_gap in self._gaps(old, new):
                self._pair_rewrapped(old_gap, new_gap)
            for old_gap, new_gap in self._gaps(old, new):
                self._pair_unchanged(old_gap, new_gap, 0)
            for old_gap, new_gap in self._gaps(old, new):
                self._pair_edited(old_gap, new_gap)
        return self._successors

    def _without_blanks(self, lines: Sequence[int]) -> list[int]:
        self._bare.update((line, without_spacing(self._text[line])) for line in lines)
        return [line for line in lines if self._bare[line]]

    def _gaps(self, old: list[int], new: list[int]) -> list[tuple[list[int], list[int]]]:
        """The unmatched stretches of a hunk that face each other."""
        position_of = {line: position for position, line in enumerate(new)}
        gaps = []
        unmatched = []
        start = 0
        for line in old:
            successor = self._successors.get(line)
            if successor is None:
                unmatched.append(line)
            elif (position := position_of.get(successor.lines[-1], -1)) >= start:
                gaps.append((unmatched, new[start:position]))
                unmatched = []
                start = position + 1
        gaps.append((unmatched, new[start:]))
        open_gaps = []
        for old_gap, new_gap in gaps:
            free = [line for line in new_gap if line not in self._taken]
            if old_gap and free:
                open_gaps.append((old_gap, free))
        return open_gaps

    def _pair(self, old: Sequence[int], new: Sequence[int]) -> None:
        before = [self._text[line] for line in old]
        after = [self._text[line] for line in new]
        regrouped = len(old) > 1 or len(new) > 1
        same = not regrouped and before[0].strip() == after[0].strip()
        same = same or self._tokens(before) == self._tokens(after)
        self._successors.update(dict.fromkeys(old, Successor(new, same, regrouped)))
        self._taken.update(new)

    def _pair_each(self, old: Sequence[int], new: Sequence[int]) -> None:
        for old_line, new_line in zip(old, new, strict=True):
            self._pair([old_line], [new_line])

    def _bare_text(self, lines: Sequence[int]) -> list[bytes]:
        return [self._bare[line] for line in lines]

    def _weight(self, lines: Sequence[int]) -> int:
        return sum(len(self._bare[line]) for line in lines)

    def _tokens(self, lines: list[bytes]) -> list[str]:
        # Seen alone, an item of a list cannot tell that its comma is optional.
        lines = [*lines[:-1], lines[-1].rstrip().removesuffix(b",")]
        tokens = Source(self._path, lines).tokens(range(len(lines)))
        return [token for token in tokens if token[0] != "\n"]

    def _pair_unchanged(self, old: list[int], new: list[int], least_weight: int) -> None:
        if not old or not new:
            return
        changes = changed_ranges(self._bare_text(old), self._bare_text(new))
        old_at = 0
        new_at = 0
        for removed, added in [*changes, (range(len(old), 0), range(len(new), 0))]:
            common = old[old_at : removed.start]
            if self._weight(common) >= least_weight:
                self._pair_each(common, new[new_at : added.start])
            old_at = removed.stop
            new_at = added.stop

    def _pair_moved(self, hunks: list[tuple[list[int], list[int]]]) -> None:
        old = [line for removed, _ in hunks for line in removed if line not in self._successors]
        new = [line for _, added in hunks for line in added if line not in self._taken]
        positions: dict[bytes, list[int]] = {}
        for position, line in enumerate(new):
            positions.setdefault(self._bare[line], []).append(position)

        def run_length(old_at: int, new_at: int) -> int:
            length = 0
            while (
                old_at + length < len(old)
                and new_at + length < len(new)
                and new[new_at + length] not in self._taken
                and self._bare[old[old_at + length]] == self._bare[new[new_at + length]]
            ):
                length += 1
            return length

        old_at = 0
        while old_at < len(old):
            longest = 0
            new_at = 0
            for start in positions.get(self._bare[old[old_at]], [])[:_MAX_CANDIDATES]:
                if (length := run_length(old_at, start)) > longest:
                    longest = length
                    new_at = start
            run = old[old_at : old_at + longest]
            if self._weight(run) < _RUN_WEIGHT:
                old_at += 1
                continue
            self._pair_each(run, new[new_at : new_at + longest])
            old_at += longest

    def _pair_rewrapped(self, old: list[int], new: list[int]) -> None:
        before = [without_layout(self._text[line]) for line in old]
        after = [without_layout(self._text[line]) for line in new]
        old_at = 0
        new_at = 0
        while old_at < len(old):
            found = _next_rewrapped(before, after, old_at, new_at)
            if found is None:
                old_at += 1
                continue
            old_run = old[found.old.start : found.old.stop]
            new_run = new[found.new.start : found.new.stop]
            if self._bare_text(old_run) == self._bare_text(new_run):
                self._pair_each(old_run, new_run)
            else:
                self._pair(old_run, new_run)
            old_at = found.old.stop
            new_at = found.new.stop

    def _pair_edited(self, old: list[int], new: list[int]) -> None:
        words = {line: set(_WORD.findall(self._text[line])) for line in (*old, *new)}
        weights = {line: sum(map(len, found)) for line, found in words.items()}
        start = 0
        for line in old:
            best_score = _SIMILAR
            best = None
            for new_at in range(start, min(len(new), start + _NEARBY)):
                if shared := words[line] & words[new[new_at]]:
                    score = 2 * sum(map(len, shared)) / (weights[line] + weights[new[new_at]])
                    if score > best_score:
                        best_score = score
                        best = new_at
            if best is not None:
                self._successors[line] = Successor([new[best]], same=False)
                start = best + 1


def _next_rewrapped(
    before: list[bytes], after: list[bytes], old_at: int, new_at: int
) -> ChangedRange | None:
    """The first run of `after`, near `new_at`, with the same text as a run from `old_at`."""
    if not before[old_at]:
        return None
    for start in range(new_at, min(len(after), new_at + _NEARBY)):
        if after[start] and (found := _runs_of_same_text(before, after, old_at, start)):
            return found
    return None


def _runs_of_same_text(
    before: list[bytes], after: list[bytes], old_start: int, new_start: int
) -> ChangedRange | None:
    """The shortest runs from two starts that hold the same text, if there are any."""
    old_rest = before[old_start]
    new_rest = after[new_start]
    old_stop = old_start + 1
    new_stop = new_start + 1
    while old_rest != new_rest:
        if new_rest.startswith(old_rest) and old_stop < len(before):
            new_rest = new_rest[len(old_rest) :]
            old_rest = before[old_stop]
            old_stop += 1
        elif old_rest.startswith(new_rest) and new_stop < len(after):
            old_rest = old_rest[len(new_rest) :]
            new_rest = after[new_stop]
            new_stop += 1
        else:
            return None
    # A closing bracket on a line of its own has no text.
    while old_stop < len(before) and not before[old_stop]:
        old_stop += 1
    while new_stop < len(after) and not after[new_stop]:
        new_stop += 1
    return ChangedRange(range(old_start, old_stop), range(new_start, new_stop))
