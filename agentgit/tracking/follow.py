"""Following an anchor from where it landed to the file as it is, and judging what is left."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from agentgit.anchors.line_hashes import TELLING, flowed, line_key
from agentgit.anchors.source_tokens import Source
from agentgit.model.anchor import Anchor
from agentgit.tracking.line_history import ALIVE, LineHistory
from agentgit.tracking.locate import Landing, Locator, Needle
from agentgit.tracking.placement import CHANGED, FRESH, GONE, STALE, UNMEASURED

_MOST_FILE_VERSIONS = 50


class Fate(NamedTuple):
    """What became of one line."""

    places: tuple[int, ...] = ()  # in the file as it is; none if it is gone
    edits: tuple[int, ...] = ()  # the versions that changed or removed it
    regrouped: bool = False


class Verdict(NamedTuple):
    places: list[int]
    state: str
    reason: str = ""
    version: int | None = None  # the one that made it stale
    local: bool = True  # it turns only on the lines around it, not on the syntax above them


class Follower:
    def __init__(
        self, weave: LineHistory, locator: Locator, ignored_commits: Collection[str]
    ) -> None:
        self._weave, self._locator = weave, locator
        self._ignored = {n for n, v in enumerate(weave.versions) if v.commit in ignored_commits}
        self._now = weave.versions[-1].lines
        self._place = {line: place for place, line in enumerate(self._now)}
        self._fates: dict[int, Fate] = {}
        self.source = Source(weave.path, [weave.text[line] for line in self._now])

    def authored(self, needle: Needle, landing: Landing) -> tuple[list[int], bool]:
        """The places of its unedited lines, and whether they were lost and then restored."""
        fates = [self._fate(line) for line in landing.found]
        places = {p for fate in fates if self._ignored.issuperset(fate.edits) for p in fate.places}
        restored = not places
        if (whole := self._whole_again(needle, landing, fates)) is not None:
            edited = {p for fate in fates if fate.edits for p in fate.places}
            places = set(whole) - (edited - places)
        return self._with_blanks(sorted(places), needle.anchor), restored

    def judge(self, needle: Needle, landing: Landing) -> Verdict:
        anchor = needle.anchor
        fates = [Fate() if line is None else self._fate(line) for line in landing.lines]
        own = sorted({place for fate in fates for place in fate.places})
        whole = self._whole_again(needle, landing, fates)
        stand_ins = {place for line in landing.stand_ins for place in self._fate(line).places}
        places = whole or sorted(stand_ins.union(self._with_replacements(fates)))
        if not whole and not self._is_recognisable(fates, own):
            last = [fate.edits[-1] for fate in fates if fate.edits]
            return Verdict([], STALE, GONE, max(last, default=landing.version))
        span = range(places[0], places[-1] + 1)
        places = self._with_blanks(places, anchor)
        if anchor.unmeasured and whole:
            return Verdict(places, UNMEASURED, anchor.unmeasured)
        moved = any(self._weave.died[line] != ALIVE for line in landing.found)
        compact = len(span) < 20 * len(fates) + 100
        exact = compact and self.source.text_hash(span) == anchor.text_hash
        if exact and (not moved or anchor.block[0] < 0):
            return Verdict(places, FRESH)
        lexed = compact and not exact and _could_be_layout(anchor, self.source, span)
        same = exact or (lexed and self.source.tokens_hash(span) == anchor.tokens_hash)
        regrouped = any(fate.regrouped for fate in fates) and not any(fate.edits for fate in fates)
        if not same and landing.whole and regrouped:
            # Joined with its neighbours, it no longer fills whole lines.
            same, lexed = self._is_within(anchor, landing, span), True
        if same and not self._changed_block(anchor, span):
            return Verdict(places, FRESH, local=False)
        reason = "its code moved to another block" if same else CHANGED
        culprit = self._culprit(needle, landing, fates, span, own)
        return Verdict(places, STALE, reason, culprit, local=not same and not lexed)

    def remains(self, landing: Landing) -> tuple[set[int], int]:
        """Where its lines are now, edited or not, and the last version that touched them."""
        places: set[int] = set()
        versions = {landing.version}
        for line in (*landing.found, *landing.stand_ins):
            fate = self._fate(line)
            places.update(fate.places)
            versions.update(fate.edits)
        return places, max(versions)

    def last_holding_file(self, anchor: Anchor, since: int) -> int | None:
        """The last version, soon after `since`, that is the file as a whole-file anchor saw it."""
        weave, held = self._weave, None
        for version in range(max(1, since), min(weave.newest, since + _MOST_FILE_VERSIONS)):
            then = self._source_at(version)
            span = range(len(then.lines))
            exact = then.text_hash(span) == anchor.text_hash
            if exact or (held is not None and means_the_same(anchor, then, span)):
                held = version
            elif held is not None:
                break
        return held

    def _source_at(self, version: int) -> Source:
        weave = self._weave
        return Source(weave.path, [weave.text[line] for line in weave.versions[version].lines])

    def _fate(self, start: int) -> Fate:
        weave, fates = self._weave, self._fates
        if known := fates.get(start):
            return known
        pending = [start]
        while pending:  # not recursive: a line may have been edited thousands of times
            line = pending[-1]
            if line in fates:
                pending.pop()
            elif (version := weave.died[line]) == ALIVE:
                fates[line] = Fate((self._place[line],))
            elif (heir := weave.heir(line)) is None:
                fates[line] = Fate((), (version,))
            elif unknown := [n for n in heir.lines if n not in fates]:
                pending += unknown
            else:
                later = [fates[n] for n in heir.lines]
                edits = {v for fate in later for v in fate.edits} | (
                    set() if heir.same else {version}
                )
                fates[line] = Fate(
                    tuple({place for fate in later for place in fate.places}),
                    tuple(sorted(edits)),
                    heir.regrouped or any(fate.regrouped for fate in later),
                )
        return fates[start]

    def _whole_again(self, needle: Needle, landing: Landing, fates: list[Fate]) -> list[int] | None:
        """Its places if it stands whole today: where its lines went, or restored after a loss."""
        weave = self._weave
        own = {place for fate in fates for place in fate.places}
        filled = weave.versions[-1].filled
        best: list[int] = []
        starts = list(self._locator.occurrences(needle.lines, weave.newest))
        for start in starts:
            places = [self._place[line] for line in filled[start : start + len(needle.lines)]]
            if len(own.intersection(places)) > len(own.intersection(best)):
                best = places
        if own and not best and not all(fate.places for fate in fates):
            # A diff can pair the lines of a sweeping reformat wrongly, and lose some.
            lines = self._locator.flows.near(needle.anchor.flow, self._now[min(own)])
            best = [self._place[line] for line in lines]
        if 2 * len(own.intersection(best)) > len(own):
            return best
        if not starts or (not best and self._is_recognisable(fates, sorted(own))):
            return None
        lost = min((fate.edits[0] for fate in fates if fate.edits), default=landing.version)
        again = self._locator.whole(needle, weave.newest, born_after=lost - 1)
        return [self._place[line] for line in again.found] if again else None

    def _is_recognisable(self, fates: list[Fate], places: list[int]) -> bool:
        """A `return` or a brace that a diff happened to keep is not what a record was about."""
        if all(fate.places for fate in fates):
            return True
        weave = self._weave
        symbols = {weave.symbol[self._now[place]] for place in places}
        now = weave.versions[-1].symbols
        return any(
            weave.weight[symbol] >= TELLING or (weave.weight[symbol] > 3 and now.count(symbol) == 1)
            for symbol in symbols
        )

    def _with_replacements(self, fates: list[Fate]) -> list[int]:
        """Its places, and those of lines that stand where its own were replaced."""
        places = {place for fate in fates for place in fate.places}
        kept = [(n, fate.places) for n, fate in enumerate(fates) if fate.places]
        for (was, above), (now, below) in pairwise(kept):
            lost, gap = now - was - 1, range(max(above) + 1, min(below))
            if lost and len(gap) <= 2 * lost + 2:
                places.update(gap)
        return sorted(places)

    def _with_blanks(self, places: list[int], anchor: Anchor) -> list[int]:
        if not places:
            return places
        blank = self._blank
        filled = set(places)
        for above, below in pairwise(places):
            if below > above + 1 and all(place in blank for place in range(above + 1, below)):
                filled.update(range(above + 1, below))
        for edge, step, count in zip((places[0], places[-1]), (-1, 1), anchor.padding, strict=True):
            while count and (edge := edge + step) in blank:
                filled.add(edge)
                count -= 1
        return sorted(filled)

    @cached_property
    def _blank(self) -> set[int]:
        return {place for place, line in enumerate(self.source.lines) if not line.strip()}

    def _strangers(self, span: range, own: list[int]) -> set[int]:
        return set(span).difference(own, self._blank)

    def _is_within(self, anchor: Anchor, landing: Landing, now: range) -> bool:
        """Whether it landed unchanged, and those tokens still run unbroken through `now`."""
        lines = self._weave.versions[landing.version].lines
        span = range(lines.index(landing.found[0]), lines.index(landing.found[-1]) + 1)
        then = self._source_at(landing.version)
        own = "\0".join(["", *then.tokens(span), ""])
        around = "\0".join(["", *self.source.tokens(now), ""])
        return own in around and means_the_same(anchor, then, span)

    def _changed_block(self, anchor: Anchor, span: range) -> bool:
        """Whether it left its block, or entered the one above. Being wrapped whole is neither."""
        indent, depth, parent, sibling = anchor.block
        source = self.source
        if indent < 0 or (place := source.first_statement(span)) is None:
            return False
        headers = [line_key(source.lines[header]) for header in source.outline(place)[0]]
        if sibling and sibling != parent and sibling in headers:
            return True
        # A header that was only edited or rewrapped is no longer anywhere, and the depth is kept.
        left = len(headers) < depth or parent in source.keys
        return bool(parent) and parent not in headers and left

    def _culprit(
        self, needle: Needle, landing: Landing, fates: list[Fate], span: range, own: list[int]
    ) -> int:
        """The version that broke it, after the last one that held it whole."""
        weave = self._weave
        if not landing.whole:
            return landing.version
        suspects = {version for fate in fates for version in fate.edits}
        if len(span) < 20 * len(fates) + 100:
            suspects.update(weave.born[self._now[place]] for place in self._strangers(span, own))
        later = sorted(version for version in suspects if version > landing.version)
        for version in reversed(later[1:]):
            if needle.lines in weave.versions[version - 1].symbols:
                return version
        return later[0] if later else max(weave.born[self._now[p]] for p in own or span)


def means_the_same(anchor: Anchor, source: Source, span: range) -> bool:
    if source.text_hash(span) == anchor.text_hash:
        return True
    return _could_be_layout(anchor, source, span) and source.tokens_hash(span) == anchor.tokens_hash


def _could_be_layout(anchor: Anchor, source: Source, span: range) -> bool:
    """A quick way to spare most edited spans the lexer. Rewrapping may add comment marks."""
    length = anchor.flow[0]
    now = len(flowed(b"".join(source.lines[span.start : span.stop])))
    slack = 3 * abs(len(span) - len(anchor.lines))
    return bool(anchor.tokens_hash) and (not length or abs(now - length) <= slack)
