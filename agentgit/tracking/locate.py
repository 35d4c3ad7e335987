"""Finding where an anchor landed in a file's history. No claim is better than a wrong one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from agentgit.anchors.create import shared_context
from agentgit.anchors.line_ranges import runs
from agentgit.git.line_diff import changed_ranges
from agentgit.model.anchor import CONTEXT, WITHHELD, Anchor
from agentgit.tracking.line_history import BLANK, UNSEEN, LineHistory
from agentgit.tracking.rewrapped_text import Flows

# Weights count characters other than spaces.
CONVINCING = 40  # with its matching context, enough to rule out chance
_CONVINCING_ALONE = 60  # for a single line, or part of an anchor, with no context at all
DISTINCT = 8  # a line this long may stand for its anchor
_MOST_RECURRENCES = 8
_MOST_VERSIONS_TRIED = 6
_MOST_OCCURRENCES = 500
_NEAR = 20


class Landing(NamedTuple):
    """Where an anchor was found: the id of each of its lines, or None for one that was not."""

    version: int
    lines: Sequence[int | None]
    context: int  # lines around it that matched as well
    weight: int  # of the lines found
    whole: bool = True
    stand_ins: Sequence[int] = ()  # lines that are where some of its own should be

    @property
    def found(self) -> list[int]:
        return [line for line in self.lines if line is not None]


class Needle:
    """An anchor spelt in one weave's symbols."""

    def __init__(self, weave: LineHistory, anchor: Anchor) -> None:
        self.anchor, self.rival = anchor, anchor.rival
        self.lines = weave.spell(anchor.lines)
        self.before, self.after = weave.spell(anchor.before), weave.spell(anchor.after)


class Locator:
    def __init__(self, weave: LineHistory) -> None:
        self._weave, self.flows = weave, Flows(weave)
        self._places_born_after = lru_cache(self._find_places_born_after)

    def may_have_come(self, needle: Needle, version: int) -> bool:
        """A cheap first test of whether enough of it came to the file after `version`."""
        weave = self._weave
        around = needle.before + needle.lines + needle.after
        return self.has_new_line(needle, version) and weave.weigh(around) >= CONVINCING

    def has_new_line(self, needle: Needle, version: int) -> bool:
        weave = self._weave
        instances = (weave.lines_of_symbol[symbol] for symbol in needle.lines)
        return any(lines and weave.born[lines[-1]] > version for lines in instances)

    def whole(self, needle: Needle, since: int, born_after: int = -1) -> Landing | None:
        """The first version from `since` that holds every line, with the best context.

        With `born_after`, lines that were all there by that version are look-alikes.
        """
        around = needle.before + needle.lines + needle.after
        return self._best(needle, around, len(needle.before), since, born_after) or self._best(
            needle, needle.lines, 0, since, born_after
        )

    def _best(
        self, needle: Needle, sought: str, offset: int, since: int, born_after: int
    ) -> Landing | None:
        """The best place that holds `sought`, in which the anchor's own lines start at `offset`."""
        best: tuple[int, int, int] | None = None
        landing, born, length = None, self._weave.born, len(needle.lines)
        versions, unique = self._lifetime(sought, since)
        for version in versions:
            hinted = self._hinted(needle, version) if needle.rival >= 0 else 0
            for place in self.occurrences(sought, version, hinted):
                span = range(place + offset, place + offset + length)
                lines = self._weave.versions[version].filled[span.start : span.stop]
                if born[max(lines)] > born_after and (found := self._accept(needle, version, span)):
                    rank = (found.context, -version, -abs(span.start - hinted))
                    if best is None or rank > best:
                        best, landing = rank, found
            if landing and (unique or len(sought) > length or landing.context == 2 * CONTEXT):
                break
        return landing

    def rewrapped(self, needle: Needle, since: int, born_after: int = -1) -> Landing | None:
        """The same text broken into other lines, as a formatter leaves it before a commit."""
        if not needle.anchor.flow[0]:
            return None
        for version in self._likely_versions(needle, since):
            if version <= born_after:
                continue
            among = self._places_born_after(born_after, version) if born_after > 0 else None
            for span in self.flows.find(needle.anchor.flow, version, among):
                found = self._accept(needle, version, span)
                if found and max(self._weave.born[line] for line in found.found) > born_after:
                    return found
        return None

    def partial(self, needle: Needle, since: int) -> Landing | None:
        """The most that any version holds of it. The caller decides whether that is enough."""
        weave = self._weave
        telling = self._telling(needle.lines)
        if not telling:
            return None
        steps: Counter[int] = Counter()
        for symbol in telling:
            for line in weave.lines_of_symbol[symbol]:
                if weave.died[line] > since:
                    share = weave.weight[symbol] // len(weave.lines_of_symbol[symbol]) + 1
                    steps[max(since, weave.born[line])] += share
                    steps[weave.died[line]] -= share
        order = sorted(steps)
        totals = list(accumulate(steps[version] for version in order))
        if not totals or max(totals) <= 0:
            return None
        version = order[totals.index(max(totals))]
        symbols = weave.versions[version].symbols
        sought = needle.before + needle.lines + needle.after
        shifts = sorted(
            place - sought.index(symbol)
            for symbol in self._telling(sought)
            for place in self.occurrences(symbol, version)
        )
        reach = len(sought) + CONTEXT
        middle = max(
            shifts[:: 1 + len(shifts) // 50], key=lambda s: sum(abs(s - t) <= reach for t in shifts)
        )
        near = [shift for shift in shifts if abs(shift - middle) <= reach]
        start = max(0, near[0] - CONTEXT)
        window = symbols[start : near[-1] + reach]
        filled = weave.versions[version].filled
        lines: list[int | None] = [None] * len(sought)
        was = now = 0
        for removed, added in [*changed_ranges(sought, window), (range(len(sought), 0), range(0))]:
            run = sought[was : removed.start]
            if weave.weigh(run) >= DISTINCT:
                lines[was : removed.start] = filled[start + now : start + now + len(run)]
            was, now = removed.stop, added.stop
        own = lines[len(needle.before) : len(needle.before) + len(needle.lines)]
        kept = "".join(weave.symbol[line] for line in own if line is not None)
        context = len(sought) - lines.count(None) - len(kept)
        if not any(
            weave.weight[s] >= DISTINCT and symbols.count(s) <= sought.count(s) for s in kept
        ):
            return None  # only lines that the file has elsewhere too
        stand_ins = _stand_ins(
            lines, range(len(needle.before), len(sought) - len(needle.after)), filled
        )
        return Landing(version, own, context, weave.weigh(kept), False, stand_ins)

    def occurrences(self, sought: str, version: int, near: int = 0) -> Iterator[int]:
        """Where `sought` stands in a version; if that is very often, only around `near`."""
        symbols = self._weave.versions[version].symbols
        if WITHHELD in sought:
            pattern = f"(?s)(?={sought.replace(WITHHELD, '.')})"
            yield from (match.start() for match in re.finditer(pattern, symbols))
            return
        place = -1
        if near and symbols.count(sought, 0, near) > _MOST_OCCURRENCES // 10:
            place = max(-1, near - _MOST_OCCURRENCES // 2)
        for _ in range(_MOST_OCCURRENCES):
            if (place := symbols.find(sought, place + 1)) < 0:
                return
            yield place

    def _find_places_born_after(self, born_after: int, version: int) -> list[range]:
        first, filled = self._weave.born_by(born_after), self._weave.versions[version].filled
        return runs([place for place, line in enumerate(filled) if line >= first], _NEAR)

    def _accept(self, needle: Needle, version: int, span: range) -> Landing | None:
        weave = self._weave
        symbols = weave.versions[version].symbols
        own = symbols[span.start : span.stop]
        context = (
            symbols[max(0, span.start - CONTEXT) : span.start],
            symbols[span.stop : span.stop + CONTEXT],
        )
        above = below = CONTEXT
        if context != (needle.before, needle.after):
            above, below = shared_context(symbols, span, needle.before, needle.after)
        weight = weave.weigh(own)
        if above + below < 2 * CONTEXT:
            around = needle.before[max(0, len(needle.before) - above) :] + needle.after[:below]
            needed = _CONVINCING_ALONE if len(span) == 1 and not around else CONVINCING
            if above + below < needle.rival or weave.weigh(own + around) < needed:
                return None
            if above + below == needle.rival and not self._is_the_twin(needle, version, span):
                return None
        return Landing(
            version, weave.versions[version].filled[span.start : span.stop], above + below, weight
        )

    def _is_the_twin(self, needle: Needle, version: int, span: range) -> bool:
        """With context no better than a look-alike's, both must be there, and this one in place."""
        in_place = abs(span.start - self._hinted(needle, version)) < min(len(span), CONTEXT)
        return in_place and self._weave.versions[version].symbols.count(needle.lines) > 1

    def _hinted(self, needle: Needle, version: int) -> int:
        """The place in a version of the line that the anchor started on."""
        above = self._weave.versions[version].all_symbols[: max(0, needle.anchor.start - 1)]
        return len(above) - above.count(BLANK)

    def _lifetime(self, sought: str, since: int) -> tuple[Sequence[int], bool]:
        """The versions that could hold `sought`, and whether they can hold it only once."""
        weave = self._weave
        if UNSEEN in sought or not (symbols := sought.replace(WITHHELD, "")):
            return (), False
        instances = list(map(weave.lines_of_symbol.__getitem__, symbols))
        # Symbols are handed out in order, so the greatest was the last to appear.
        first = max(since, weave.born[weave.lines_of_symbol[max(symbols)][0]])
        rarest = min(instances, key=len)
        spans = [
            range(max(first, weave.born[line]), min(weave.died[line], weave.newest + 1))
            for line in rarest
        ]
        if len(spans) == 1:
            return spans[0], True
        if len(spans) > _MOST_RECURRENCES:
            return range(first, weave.newest + 1), False
        return sorted(set().union(*spans)), False

    def _telling(self, symbols: str) -> list[str]:
        weave = self._weave
        return [
            symbol
            for symbol in dict.fromkeys(symbols)
            if weave.weight[symbol] >= DISTINCT
            and len(weave.lines_of_symbol[symbol]) <= _MOST_RECURRENCES
        ]

    def _likely_versions(self, needle: Needle, since: int) -> list[int]:
        weave = self._weave
        births = Counter(
            weave.born[line]
            for symbol in self._telling(needle.lines)
            for line in weave.lines_of_symbol[symbol]
            if weave.born[line] >= since
        )
        likely = [version for version, _ in births.most_common(_MOST_VERSIONS_TRIED)]
        return list(dict.fromkeys([*likely, min(since + 1, weave.newest), weave.newest]))


def _stand_ins(lines: list[int | None], own: range, filled: Sequence[int]) -> list[int]:
    """The lines between two that were found, where only the anchor's own are missing."""
    found = [(n, line) for n, line in enumerate(lines) if line is not None]
    between: list[int] = []
    for (was, above), (now, below) in pairwise(found):
        if now > was + 1 and was + 1 in own and now - 1 in own:
            gap = filled[filled.index(above) + 1 : filled.index(below)]
            between += gap if len(gap) <= 2 * (now - was) else ()
    return between


def is_convincing(landing: Landing, piecemeal: bool) -> bool:
    """Whether part of an anchor is enough. A session's lines may land `piecemeal`."""
    share = len(landing.found) / len(landing.lines)
    if landing.context >= 2 or (landing.context and landing.weight >= CONVINCING):
        return piecemeal or share >= 0.3
    if piecemeal and landing.weight >= 5 * CONVINCING:
        return share >= 0.25
    return share >= 0.5 and landing.weight >= _CONVINCING_ALONE
