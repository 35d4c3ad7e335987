"""Finding the version of a file in which an anchor's lines first stand.

No match is better than a wrong one. `line_history.py` explains symbols and weights. A position
here counts a version's lines that are not blank.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from agentgit.anchors.line_ranges import as_ranges
from agentgit.anchors.neighbours import matching_neighbours
from agentgit.git.line_diff import changed_ranges
from agentgit.model.anchor import CONTEXT, WITHHELD, Anchor
from agentgit.tracking.line_history import BLANK, UNSEEN, LineHistory
from agentgit.tracking.rewrapped_text import RewrapFinder

# Weights.
CONVINCING = 40  # with its matching context, enough to rule out chance
_CONVINCING_ALONE = 60  # for a single line, or part of an anchor, with no context at all
_MORE_THAN_BRACKETS = 3
DISTINCT = 8  # a line this long may stand for its anchor

_MAX_RECURRENCES = 8
_MAX_VERSIONS_TRIED = 6
_MAX_OCCURRENCES = 500
_NEAR = 20
_MAX_LINES_BETWEEN = 50  # that came later, on one side of an anchor


class Match(NamedTuple):
    """Where an anchor was found."""

    version: int
    lines: Sequence[int | None]  # the id of each of its lines; None for one that was not found
    context: int  # how many lines around it matched as well
    weight: int  # of the lines found
    whole: bool = True
    substitutes: Sequence[int] = ()  # lines that stand where some of its own should be
    predates_record: bool = False  # the lines may have been there before the record was written

    @property
    def found(self) -> list[int]:
        return [line for line in self.lines if line is not None]


class Pattern:
    """An anchor's lines and their neighbours, in the symbols of one file's history."""

    def __init__(self, history: LineHistory, anchor: Anchor) -> None:
        self.anchor = anchor
        self.rival = anchor.rival
        self.lines = history.symbols_for(anchor.lines)
        self.before = history.symbols_for(anchor.before)
        self.after = history.symbols_for(anchor.after)
        self.with_context = self.before + self.lines + self.after


class _Candidates(NamedTuple):
    versions: Sequence[int]  # those that could hold some text
    is_unique: bool = False  # none of them can hold it twice


class Locator:
    """Searches one file's history. Lines that were all there by `added_after` never match."""

    def __init__(self, history: LineHistory) -> None:
        self._history = history
        self.rewraps = RewrapFinder(history)
        self._spans_added_after = lru_cache(self._find_spans_added_after)

    def may_have_arrived(self, pattern: Pattern, version: int) -> bool:
        """A cheap first test of whether enough of an anchor came to the file after `version`."""
        if not self.has_new_line(pattern, version):
            return False
        return self._history.weigh(pattern.with_context) >= CONVINCING

    def has_new_line(self, pattern: Pattern, version: int) -> bool:
        history = self._history
        instances = (history.lines_of_symbol[symbol] for symbol in pattern.lines)
        return any(lines and history.added_in[lines[-1]] > version for lines in instances)

    def whole(self, pattern: Pattern, since: int, added_after: int = -1) -> Match | None:
        """The first version from `since` that holds every line, with the best context."""
        offset = len(pattern.before)
        if match := self._best(pattern, pattern.with_context, offset, since, added_after):
            return match
        return self._best(pattern, pattern.lines, 0, since, added_after)

    def rewrapped(self, pattern: Pattern, since: int, added_after: int = -1) -> Match | None:
        """The same text broken into other lines, as a formatter leaves it before a commit."""
        length, _ = pattern.anchor.flow
        if not length:
            return None
        for version in self._likely_versions(pattern, since):
            if version <= added_after:
                continue
            near = self._spans_added_after(added_after, version) if added_after > 0 else None
            for span in self.rewraps.find(pattern.anchor.flow, version, near):
                match = self._accept(pattern, version, span)
                if match and self._history.added_in[max(match.found)] > added_after:
                    return match
        return None

    def among_later_lines(self, pattern: Pattern, since: int, added_after: int) -> Match | None:
        """New lines that are too short to stand alone, and whose neighbours others pushed away.

        They must be the only such new lines, and old lines must still show that this is the place.
        """
        history = self._history
        length = len(pattern.lines)
        if history.weigh(pattern.lines) < _MORE_THAN_BRACKETS:
            return None
        for version in islice(self._candidates(pattern.lines, since).versions, _MAX_OCCURRENCES):
            filled = history.versions[version].filled
            spans = [
                range(position, position + length)
                for position in self.occurrences(pattern.lines, version)
                if history.added_in[max(filled[position : position + length])] > added_after
            ]
            if not spans:
                continue
            span = spans[0]
            above = self._old_neighbours(
                filled[: span.start][::-1], pattern.before[::-1], added_after
            )
            below = self._old_neighbours(filled[span.stop :], pattern.after, added_after)
            sides_whole = (above == len(pattern.before)) + (below == len(pattern.after))
            sides_needed = 1 if pattern.rival < 0 else 2
            if len(spans) > 1 or sides_whole < sides_needed or not above + below:
                return None
            lines = filled[span.start : span.stop]
            return Match(version, lines, above + below, history.weigh(pattern.lines))
        return None

    def _old_neighbours(self, outwards: Sequence[int], expected: str, added_after: int) -> int:
        """How many of the `expected` symbols come in turn, if newer lines are passed over."""
        history = self._history
        found = 0
        for line in outwards[: CONTEXT + _MAX_LINES_BETWEEN]:
            if found == len(expected):
                break
            if expected[found] in (history.symbol[line], WITHHELD):
                found += 1
            elif history.added_in[line] <= added_after:
                break
        return found

    def partial(self, pattern: Pattern, since: int) -> Match | None:
        """The most that any version holds of it. The caller decides whether that is enough."""
        history = self._history
        version = self._fullest_version(pattern, since)
        if version is None:
            return None
        sought = pattern.with_context
        lines = self._align(sought, version)
        own_span = range(len(pattern.before), len(sought) - len(pattern.after))
        own = lines[own_span.start : own_span.stop]
        kept = "".join(history.symbol[line] for line in own if line is not None)
        symbols = history.versions[version].symbols
        distinct = (symbol for symbol in kept if history.weight[symbol] >= DISTINCT)
        if not any(symbols.count(symbol) <= sought.count(symbol) for symbol in distinct):
            return None  # only lines that the file has elsewhere too
        context = len(sought) - lines.count(None) - len(kept)
        substitutes = _substitutes(lines, own_span, history.versions[version].filled)
        return Match(version, own, context, history.weigh(kept), False, substitutes)

    def occurrences(self, sought: str, version: int, near: int = 0) -> Iterator[int]:
        """Where `sought` stands in a version; if that is very often, only around `near`."""
        symbols = self._history.versions[version].symbols
        if WITHHELD in sought:
            return _starts(sought, symbols)
        first = 0
        if near and symbols.count(sought, 0, near) > _MAX_OCCURRENCES // 10:
            first = max(0, near - _MAX_OCCURRENCES // 2 + 1)
        return islice(_starts(sought, symbols, first), _MAX_OCCURRENCES)

    def occurrences_over(self, sought: str, version: int, positions: Iterable[int]) -> list[int]:
        """Where `sought` stands in a version, on or close by some of its `positions`."""
        symbols = self._history.versions[version].symbols
        reach = len(sought) - 1
        starts: list[int] = []
        for span in as_ranges(sorted(positions), reach + 1):
            first = max(0, span.start - reach)
            found = _starts(sought, symbols[first : span.stop + reach])
            starts += (first + start for start in islice(found, _MAX_OCCURRENCES))
        return starts

    def _best(
        self, pattern: Pattern, sought: str, offset: int, since: int, added_after: int
    ) -> Match | None:
        """The best place that holds `sought`, in which the anchor's own lines start at `offset`."""
        history = self._history
        length = len(pattern.lines)
        best = None
        best_rank: tuple[int, int, int] | None = None
        candidates = self._candidates(sought, since)
        first_is_best = candidates.is_unique or len(sought) > length
        for version in candidates.versions:
            expected = self._expected_position(pattern, version) if pattern.rival >= 0 else 0
            for position in self.occurrences(sought, version, expected):
                span = range(position + offset, position + offset + length)
                lines = history.versions[version].filled[span.start : span.stop]
                if history.added_in[max(lines)] <= added_after:
                    continue
                if match := self._accept(pattern, version, span):
                    rank = (match.context, -version, -abs(span.start - expected))
                    if best_rank is None or rank > best_rank:
                        best = match
                        best_rank = rank
            if best and (first_is_best or best.context == 2 * CONTEXT):
                break
        return best

    def _fullest_version(self, pattern: Pattern, since: int) -> int | None:
        """The first version from `since` with the most weight of the anchor's rare lines."""
        history = self._history
        steps: Counter[int] = Counter()
        for symbol in self._rare(pattern.lines):
            instances = history.lines_of_symbol[symbol]
            share = history.weight[symbol] // len(instances) + 1
            for line in instances:
                if history.removed_in[line] > since:
                    steps[max(since, history.added_in[line])] += share
                    steps[history.removed_in[line]] -= share
        versions = sorted(steps)
        totals = list(accumulate(steps[version] for version in versions))
        if not totals or max(totals) <= 0:
            return None
        return versions[totals.index(max(totals))]

    def _align(self, sought: str, version: int) -> list[int | None]:
        """The line that matches each symbol, in the part of a version where most of them are."""
        history = self._history
        starts = sorted(
            position - sought.index(symbol)
            for symbol in self._rare(sought)
            for position in self.occurrences(symbol, version)
        )
        reach = len(sought) + CONTEXT

        def starts_near(middle: int) -> list[int]:
            return [start for start in starts if abs(start - middle) <= reach]

        densest = max(map(starts_near, starts[:: 1 + len(starts) // 50]), key=len)
        first = max(0, densest[0] - CONTEXT)
        window = history.versions[version].symbols[first : densest[-1] + reach]
        filled = history.versions[version].filled
        lines: list[int | None] = [None] * len(sought)
        old = 0
        new = first
        for removed, added in [*changed_ranges(sought, window), (range(len(sought), 0), range(0))]:
            common = sought[old : removed.start]
            if history.weigh(common) >= DISTINCT:
                lines[old : removed.start] = filled[new : new + len(common)]
            old = removed.stop
            new = first + added.stop
        return lines

    def _find_spans_added_after(self, added_after: int, version: int) -> list[range]:
        first_new = self._history.first_line_after(added_after)
        filled = self._history.versions[version].filled
        return as_ranges(
            [position for position, line in enumerate(filled) if line >= first_new], _NEAR
        )

    def _accept(self, pattern: Pattern, version: int, span: range) -> Match | None:
        """The match at a span, unless it could be chance or a look-alike."""
        history = self._history
        symbols = history.versions[version].symbols
        own = symbols[span.start : span.stop]
        before = symbols[max(0, span.start - CONTEXT) : span.start]
        after = symbols[span.stop : span.stop + CONTEXT]
        context = 2 * CONTEXT
        if before != pattern.before or after != pattern.after:
            above, below = matching_neighbours(symbols, span, pattern.before, pattern.after)
            context = above + below
            around = pattern.before[max(0, len(pattern.before) - above) :] + pattern.after[:below]
            if context < 2 * CONTEXT and not self._is_enough(pattern, own, around, context):
                return None
            is_tied = context == pattern.rival and context < 2 * CONTEXT
            if is_tied and not self._wins_tie(pattern, version, span):
                return None
        lines = history.versions[version].filled[span.start : span.stop]
        return Match(version, lines, context, history.weigh(own))

    def _is_enough(self, pattern: Pattern, own: str, around: str, context: int) -> bool:
        needed = _CONVINCING_ALONE if len(own) == 1 and not around else CONVINCING
        return context >= pattern.rival and self._history.weigh(own + around) >= needed

    def _wins_tie(self, pattern: Pattern, version: int, span: range) -> bool:
        """With context no better than a look-alike's, both must be there, and this one in place."""
        distance = abs(span.start - self._expected_position(pattern, version))
        if distance >= min(len(span), CONTEXT):
            return False
        return self._history.versions[version].symbols.count(pattern.lines) > 1

    def _expected_position(self, pattern: Pattern, version: int) -> int:
        """The position in a version of the line number that the anchor started on."""
        above = self._history.versions[version].all_symbols[: max(0, pattern.anchor.start - 1)]
        return len(above) - above.count(BLANK)

    def _candidates(self, sought: str, since: int) -> _Candidates:
        history = self._history
        symbols = sought.replace(WITHHELD, "")
        if UNSEEN in sought or not symbols:
            return _Candidates(())
        # Symbols are handed out in order, so the greatest was the last to appear.
        first = max(since, history.added_in[history.lines_of_symbol[max(symbols)][0]])
        end = history.newest + 1
        rarest = min(map(history.lines_of_symbol.__getitem__, symbols), key=len)
        if len(rarest) > _MAX_RECURRENCES:
            return _Candidates(range(first, end))
        lifetimes = [
            range(max(first, history.added_in[line]), min(history.removed_in[line], end))
            for line in rarest
        ]
        if len(lifetimes) == 1:
            return _Candidates(lifetimes[0], is_unique=True)
        return _Candidates(sorted(set().union(*lifetimes)))

    def _rare(self, symbols: str) -> list[str]:
        """Those of some symbols that are long enough, and seldom enough, to search by."""
        history = self._history
        return [
            symbol
            for symbol in dict.fromkeys(symbols)
            if history.weight[symbol] >= DISTINCT
            and len(history.lines_of_symbol[symbol]) <= _MAX_RECURRENCES
        ]

    def _likely_versions(self, pattern: Pattern, since: int) -> list[int]:
        """The versions that added most of an anchor's rare lines, then the next and the newest."""
        history = self._history
        additions: Counter[int] = Counter()
        for symbol in self._rare(pattern.lines):
            for line in history.lines_of_symbol[symbol]:
                if history.added_in[line] >= since:
                    additions[history.added_in[line]] += 1
        likely = [version for version, _ in additions.most_common(_MAX_VERSIONS_TRIED)]
        return list(dict.fromkeys([*likely, min(since + 1, history.newest), history.newest]))


def _starts(sought: str, symbols: str, first: int = 0) -> Iterator[int]:
    """Each place from `first` on where `sought` starts. A withheld line matches any."""
    if WITHHELD in sought:
        wildcards = re.compile(f"(?s)(?={sought.replace(WITHHELD, '.')})")
        yield from (found.start() for found in wildcards.finditer(symbols, first))
        return
    position = first - 1
    while (position := symbols.find(sought, position + 1)) >= 0:
        yield position


def _substitutes(lines: list[int | None], own: range, filled: Sequence[int]) -> list[int]:
    """The lines between two that were found, where only the anchor's own are missing."""
    found = [(index, line) for index, line in enumerate(lines) if line is not None]
    between: list[int] = []
    for (upper, upper_line), (lower, lower_line) in pairwise(found):
        if lower > upper + 1 and upper + 1 in own and lower - 1 in own:
            gap = filled[filled.index(upper_line) + 1 : filled.index(lower_line)]
            if len(gap) <= 2 * (lower - upper):
                between += gap
    return between


def is_convincing(match: Match, may_be_piecemeal: bool) -> bool:
    """Whether part of an anchor is enough. A session's lines may be committed a few at a time."""
    share = len(match.found) / len(match.lines)
    if match.context >= 2 or (match.context and match.weight >= CONVINCING):
        return may_be_piecemeal or share >= 0.3
    if may_be_piecemeal and match.weight >= 5 * CONVINCING:
        return share >= 0.25
    return share >= 0.5 and match.weight >= _CONVINCING_ALONE
