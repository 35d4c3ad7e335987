"""What became of the lines that a change removed: kept but for layout, moved, or edited."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentgit.anchors.line_hashes import bare, flowed
from agentgit.anchors.source_tokens import Source
from agentgit.git.line_diff import changed_ranges

Replacement = tuple[Sequence[int], Sequence[int]]  # the ids of lines removed, and of lines added

_RUN_WEIGHT = 24  # characters that lines must share before their likeness is no accident
_NEARBY = 40  # how far ahead a rewrapped or edited line is looked for
_MOST_CANDIDATES = 20
_SIMILAR = 0.5
_WORD = re.compile(rb"[\w\x80-\xff]+|[^\w\s]")


class Heir(NamedTuple):
    lines: Sequence[int]
    same: bool  # only the layout differs
    regrouped: bool = False  # wrapped anew, perhaps along with its neighbours


def find_heirs(
    path: str, text: Sequence[bytes] | Mapping[int, bytes], replacements: Sequence[Replacement]
) -> dict[int, Heir]:
    """The heir of each removed line that has one. `text` gives a line by its id."""
    return _Matcher(path, text).match(replacements)


class _Matcher:
    def __init__(self, path: str, text: Sequence[bytes] | Mapping[int, bytes]) -> None:
        self._path, self._text = path, text
        self._bare: dict[int, bytes] = {}
        self._heirs: dict[int, Heir] = {}
        self._taken: set[int] = set()

    def match(self, replacements: Sequence[Replacement]) -> dict[int, Heir]:
        hunks = [(self._filled(old), self._filled(new)) for old, new in replacements]
        for old, new in hunks:
            self._kept_in_place(old, new, _RUN_WEIGHT)
        self._moved(hunks)
        for old, new in hunks:
            for old_gap, new_gap in self._gaps(old, new):
                self._rewrapped(old_gap, new_gap)
            for old_gap, new_gap in self._gaps(old, new):
                self._kept_in_place(old_gap, new_gap, 0)
            for old_gap, new_gap in self._gaps(old, new):
                self._edited(old_gap, new_gap)
        return self._heirs

    def _filled(self, lines: Sequence[int]) -> list[int]:
        self._bare.update((line, bare(self._text[line])) for line in lines)
        return [line for line in lines if self._bare[line]]

    def _gaps(self, old: list[int], new: list[int]) -> list[tuple[list[int], list[int]]]:
        """The unmatched stretches of a hunk that face each other."""
        place = {line: n for n, line in enumerate(new)}
        gaps, waiting, start = [], [], 0
        for line in old:
            if (heir := self._heirs.get(line)) is None:
                waiting.append(line)
            elif place.get(heir.lines[-1], -1) >= start:
                gaps.append((waiting, new[start : place[heir.lines[-1]]]))
                waiting, start = [], place[heir.lines[-1]] + 1
        gaps.append((waiting, new[start:]))
        free = ((olds, [n for n in news if n not in self._taken]) for olds, news in gaps if olds)
        return [(olds, news) for olds, news in free if news]

    def _bequeath(self, old: Sequence[int], new: Sequence[int]) -> None:
        before, after = [self._text[n] for n in old], [self._text[n] for n in new]
        regrouped = len(old) > 1 or len(new) > 1
        same = not regrouped and before[0].strip() == after[0].strip()
        same = same or self._tokens(before) == self._tokens(after)
        self._heirs.update(dict.fromkeys(old, Heir(new, same, regrouped)))
        self._taken.update(new)

    def _tokens(self, lines: list[bytes]) -> list[str]:
        # Seen alone, an item of a list cannot tell that its comma is optional.
        lines = [*lines[:-1], lines[-1].rstrip().removesuffix(b",")]
        tokens = Source(self._path, lines).tokens(range(len(lines)))
        return [token for token in tokens if token[0] != "\n"]

    def _kept_in_place(self, old: list[int], new: list[int], least_weight: int) -> None:
        if not old or not new:
            return
        changes = changed_ranges([self._bare[n] for n in old], [self._bare[n] for n in new])
        was = now = 0
        for removed, added in [*changes, (range(len(old), 0), range(len(new), 0))]:
            run = old[was : removed.start]
            if sum(len(self._bare[line]) for line in run) >= least_weight:
                for one, other in zip(run, new[now : added.start], strict=True):
                    self._bequeath([one], [other])
            was, now = removed.stop, added.stop

    def _moved(self, hunks: list[tuple[list[int], list[int]]]) -> None:
        old = [line for removed, _ in hunks for line in removed if line not in self._heirs]
        new = [line for _, added in hunks for line in added if line not in self._taken]
        places: dict[bytes, list[int]] = {}
        for place, line in enumerate(new):
            places.setdefault(self._bare[line], []).append(place)

        def run_length(was: int, now: int) -> int:
            length = 0
            while (
                was + length < len(old)
                and now + length < len(new)
                and new[now + length] not in self._taken
                and self._bare[old[was + length]] == self._bare[new[now + length]]
            ):
                length += 1
            return length

        was = 0
        while was < len(old):
            starts = places.get(self._bare[old[was]], [])[:_MOST_CANDIDATES]
            length, now = max(((run_length(was, now), -now) for now in starts), default=(0, 0))
            if sum(len(self._bare[line]) for line in old[was : was + length]) < _RUN_WEIGHT:
                was += 1
                continue
            for step in range(length):
                self._bequeath([old[was + step]], [new[step - now]])
            was += length

    def _rewrapped(self, old: list[int], new: list[int]) -> None:
        before, after = ([flowed(self._text[n]) for n in side] for side in (old, new))
        was = start = 0
        while was < len(old):
            ahead = range(start, min(len(new), start + _NEARBY))
            for now in ahead if before[was] else ():
                if after[now] and (ends := _same_flow(before, after, was, now)):
                    group = old[was : ends[0]], new[now : ends[1]]
                    if [self._bare[n] for n in group[0]] == [self._bare[n] for n in group[1]]:
                        for one, other in zip(*group, strict=True):
                            self._bequeath([one], [other])
                    else:
                        self._bequeath(*group)
                    was, start = ends[0] - 1, ends[1]
                    break
            was += 1

    def _edited(self, old: list[int], new: list[int]) -> None:
        words = {line: set(_WORD.findall(self._text[line])) for line in (*old, *new)}
        weights = {line: sum(map(len, found)) for line, found in words.items()}
        start = 0
        for line in old:
            best, choice = _SIMILAR, None
            for now in range(start, min(len(new), start + _NEARBY)):
                if shared := words[line] & words[new[now]]:
                    score = 2 * sum(map(len, shared)) / (weights[line] + weights[new[now]])
                    if score > best:
                        best, choice = score, now
            if choice is not None:
                self._heirs[line] = Heir([new[choice]], same=False)
                start = choice + 1


def _same_flow(
    before: list[bytes], after: list[bytes], was: int, now: int
) -> tuple[int, int] | None:
    """Where the shortest runs from `was` and `now` that hold the same text end."""
    left, right = before[was], after[now]
    was, now = was + 1, now + 1
    while left != right:
        if right.startswith(left) and was < len(before):
            left, right, was = before[was], right[len(left) :], was + 1
        elif left.startswith(right) and now < len(after):
            left, right, now = left[len(right) :], after[now], now + 1
        else:
            return None
    while was < len(before) and not before[was]:  # a closing bracket on a line of its own
        was += 1
    while now < len(after) and not after[now]:
        now += 1
    return was, now
