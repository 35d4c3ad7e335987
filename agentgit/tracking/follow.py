"""Following an anchor from its first match to the file as it is, and judging what is left.

A position here counts all the lines of the newest version, from 0.
"""

from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from agentgit.anchors.line_hashes import DISTINCTIVE_LENGTH, without_layout
from agentgit.anchors.source_tokens import Source
from agentgit.model.anchor import Anchor
from agentgit.tracking.anchor_search import Locator, Match, Pattern
from agentgit.tracking.line_history import NEVER, LineHistory
from agentgit.tracking.line_syntax import syntax_of
from agentgit.tracking.placement import CHANGED, FRESH, GONE, STALE, UNMEASURED
from agentgit.tracking.surroundings_check import Finding, SurroundingsCheck

_MAX_FILE_VERSIONS = 50


class LineOutcome(NamedTuple):
    """What became of one line."""

    positions: tuple[int, ...] = ()  # none if it is gone
    edits: tuple[int, ...] = ()  # the versions that changed or removed it
    regrouped: bool = False  # it was wrapped anew


class Verdict(NamedTuple):
    positions: list[int]
    state: str
    reason: str = ""
    version: int | None = None  # the one that made it stale
    is_reusable: bool = True  # it depends only on nearby lines, and on what `finding` names
    checked_span: range | None = None  # the lines whose surroundings were checked
    finding: Finding | None = None


class Authorship(NamedTuple):
    positions: list[int]  # of an anchor's lines that nobody has edited since
    was_restored: bool  # they were all lost, and later put back


class Remains(NamedTuple):
    positions: set[int]  # of a match's lines, edited or not
    version: int  # the last that touched them


class Follower:
    """Edits made by `ignored_commits` do not take a line from its writer."""

    def __init__(
        self, history: LineHistory, locator: Locator, ignored_commits: Collection[str]
    ) -> None:
        self._history = history
        self._locator = locator
        self._ignored_versions = {
            number
            for number, version in enumerate(history.versions)
            if version.commit in ignored_commits
        }
        self._lines = history.versions[-1].lines
        self._position = history.positions
        self._outcomes: dict[int, LineOutcome] = {}
        self.source = history.source(history.newest)
        self.surroundings: SurroundingsCheck | None = None
        if syntax := syntax_of(history.path):
            self.surroundings = SurroundingsCheck(history, syntax, locator, self.source)

    def authorship(self, pattern: Pattern, match: Match) -> Authorship:
        outcomes = [self._outcome(line) for line in match.found]
        positions: set[int] = set()
        for outcome in outcomes:
            if self._ignored_versions.issuperset(outcome.edits):
                positions.update(outcome.positions)
        was_restored = not positions
        if (whole := self._whole_today(pattern, match, outcomes)) is not None:
            edited = _positions_of([outcome for outcome in outcomes if outcome.edits])
            positions = set(whole) - (edited - positions)
        return Authorship(self._with_blanks(sorted(positions), pattern.anchor), was_restored)

    def judge(self, pattern: Pattern, match: Match) -> Verdict:
        anchor = pattern.anchor
        outcomes = [LineOutcome() if line is None else self._outcome(line) for line in match.lines]
        own = sorted(_positions_of(outcomes))
        whole = self._whole_today(pattern, match, outcomes)
        if not whole and not self._is_recognisable(outcomes, own):
            last_edits = [outcome.edits[-1] for outcome in outcomes if outcome.edits]
            return Verdict([], STALE, GONE, max(last_edits, default=match.version))
        positions = whole or self._with_replacements(match, outcomes)
        span = range(positions[0], positions[-1] + 1)
        positions = self._with_blanks(positions, anchor)
        if anchor.unmeasured and whole:
            return Verdict(positions, UNMEASURED, anchor.unmeasured)

        is_compact = _is_compact(span, outcomes)
        is_exact = is_compact and self.source.text_hash(span) == anchor.text_hash
        was_lexed = is_compact and not is_exact and _could_be_layout(anchor, self.source, span)
        is_same = is_exact or (was_lexed and self.source.tokens_hash(span) == anchor.tokens_hash)
        if not is_same and match.whole and _is_only_rewrapped(outcomes):
            # Joined with its neighbours, it no longer fills whole lines.
            is_same = self._is_within(anchor, match, span)
            was_lexed = True
        if is_same:
            return self._judge_surroundings(pattern, match, positions, span, is_exact)
        version = self._version_that_broke(pattern, match, outcomes, span, own)
        return Verdict(positions, STALE, CHANGED, version, is_reusable=not was_lexed)

    def remains(self, match: Match) -> Remains:
        positions: set[int] = set()
        versions = {match.version}
        for line in (*match.found, *match.substitutes):
            outcome = self._outcome(line)
            positions.update(outcome.positions)
            versions.update(outcome.edits)
        return Remains(positions, max(versions))

    def last_version_as_anchored(self, anchor: Anchor, since: int) -> int | None:
        """The last version, soon after `since`, that is the file as a whole-file anchor saw it."""
        history = self._history
        last = None
        for version in range(max(1, since), min(history.newest, since + _MAX_FILE_VERSIONS)):
            source = history.source(version)
            span = range(len(source.lines))
            if last is None:
                if source.text_hash(span) == anchor.text_hash:
                    last = version
            elif means_the_same(anchor, source, span):
                last = version
            else:
                break
        return last

    def _judge_surroundings(
        self, pattern: Pattern, match: Match, positions: list[int], span: range, is_exact: bool
    ) -> Verdict:
        """The verdict on lines that are themselves unchanged, but for their layout."""
        if self.surroundings is None:
            return Verdict(positions, FRESH, is_reusable=is_exact)
        has_moved = any(self._history.removed_in[line] != NEVER for line in match.found)
        was_rewritten = has_moved or not is_exact
        finding = self.surroundings.check(pattern, match, span, was_rewritten)
        if finding.reason:
            return Verdict(positions, STALE, finding.reason, finding.version, is_reusable=False)
        is_reusable = finding.is_reusable and not was_rewritten
        return Verdict(positions, FRESH, "", None, is_reusable, span, finding)

    def _outcome(self, first_line: int) -> LineOutcome:
        history = self._history
        outcomes = self._outcomes
        if known := outcomes.get(first_line):
            return known
        pending = [first_line]
        while pending:  # not recursive: a line may have been edited thousands of times
            line = pending[-1]
            version = history.removed_in[line]
            if line in outcomes:
                pending.pop()
            elif version == NEVER:
                outcomes[line] = LineOutcome((self._position[line],))
            elif (successor := history.successor(line)) is None:
                outcomes[line] = LineOutcome((), (version,))
            elif unknown := [later for later in successor.lines if later not in outcomes]:
                pending += unknown
            else:
                parts = [outcomes[later] for later in successor.lines]
                edits = {edit for part in parts for edit in part.edits}
                if not successor.same:
                    edits.add(version)
                regrouped = successor.regrouped or any(part.regrouped for part in parts)
                positions = tuple(_positions_of(parts))
                outcomes[line] = LineOutcome(positions, tuple(sorted(edits)), regrouped)
        return outcomes[first_line]

    def _whole_today(
        self, pattern: Pattern, match: Match, outcomes: list[LineOutcome]
    ) -> list[int] | None:
        """Its positions if it stands whole: where its lines went, or restored after a loss."""
        history = self._history
        own = _positions_of(outcomes)
        filled = history.versions[-1].filled
        best: list[int] = []
        among_filled = [bisect_left(filled, each, key=self._position.__getitem__) for each in own]
        for start in self._locator.occurrences_over(pattern.lines, history.newest, among_filled):
            lines = filled[start : start + len(pattern.lines)]
            positions = [self._position[line] for line in lines]
            if len(own.intersection(positions)) > len(own.intersection(best)):
                best = positions
        if own and not best and not all(outcome.positions for outcome in outcomes):
            # A diff can pair the lines of a sweeping reformat wrongly, and lose some.
            nearby = self._locator.rewraps.lines_around(pattern.anchor.flow, self._lines[min(own)])
            best = [self._position[line] for line in nearby]
        if 2 * len(own.intersection(best)) > len(own):
            return best
        if not best and self._is_recognisable(outcomes, sorted(own)):
            return None
        if next(self._locator.occurrences(pattern.lines, history.newest), None) is None:
            return None
        first_edits = [outcome.edits[0] for outcome in outcomes if outcome.edits]
        lost_in = min(first_edits, default=match.version)
        restored = self._locator.whole(pattern, history.newest, added_after=lost_in - 1)
        return [self._position[line] for line in restored.found] if restored else None

    def _is_recognisable(self, outcomes: list[LineOutcome], positions: list[int]) -> bool:
        """A `return` or a brace that a diff happened to keep is not what a record was about."""
        if all(outcome.positions for outcome in outcomes):
            return True
        history = self._history
        for symbol in {history.symbol[self._lines[position]] for position in positions}:
            weight = history.weight[symbol]
            if weight >= DISTINCTIVE_LENGTH:
                return True
            if weight > 3 and history.versions[-1].symbols.count(symbol) == 1:
                return True
        return False

    def _with_replacements(self, match: Match, outcomes: list[LineOutcome]) -> list[int]:
        """Its positions, and those of lines that stand where its own were replaced."""
        positions = _positions_of([*outcomes, *map(self._outcome, match.substitutes)])
        kept = [(index, each.positions) for index, each in enumerate(outcomes) if each.positions]
        for (upper, upper_positions), (lower, lower_positions) in pairwise(kept):
            lost = lower - upper - 1
            gap = range(max(upper_positions) + 1, min(lower_positions))
            if lost and len(gap) <= 2 * lost + 2:
                positions.update(gap)
        return sorted(positions)

    def _with_blanks(self, positions: list[int], anchor: Anchor) -> list[int]:
        """With the blank lines between them, and those that the anchor took in at its ends."""
        if not positions:
            return positions
        blank = self._blank_positions
        padded = set(positions)
        for upper, lower in pairwise(positions):
            if lower > upper + 1 and blank.issuperset(range(upper + 1, lower)):
                padded.update(range(upper + 1, lower))
        above, below = anchor.padding
        for position, step, count in ((positions[0], -1, above), (positions[-1], 1, below)):
            while count and position + step in blank:
                position += step
                padded.add(position)
                count -= 1
        return sorted(padded)

    @cached_property
    def _blank_positions(self) -> set[int]:
        return {position for position, line in enumerate(self.source.lines) if not line.strip()}

    def _is_within(self, anchor: Anchor, match: Match, span: range) -> bool:
        """Whether it matched unchanged, and those tokens still run unbroken through `span`."""
        lines = self._history.versions[match.version].lines
        old_span = range(lines.index(match.found[0]), lines.index(match.found[-1]) + 1)
        old_source = self._history.source(match.version)
        own = "\0".join(["", *old_source.tokens(old_span), ""])
        around = "\0".join(["", *self.source.tokens(span), ""])
        return own in around and means_the_same(anchor, old_source, old_span)

    def _version_that_broke(
        self,
        pattern: Pattern,
        match: Match,
        outcomes: list[LineOutcome],
        span: range,
        own: list[int],
    ) -> int:
        """The version that changed its lines, after the last one that held them whole."""
        history = self._history
        if not match.whole:
            return match.version
        suspects = {version for outcome in outcomes for version in outcome.edits}
        if _is_compact(span, outcomes):
            inserted = set(span).difference(own, self._blank_positions)
            suspects.update(history.added_in[self._lines[position]] for position in inserted)
        later = sorted(version for version in suspects if version > match.version)
        if not later:
            return max(history.added_in[self._lines[position]] for position in own or span)
        for version in reversed(later[1:]):
            if pattern.lines in history.versions[version - 1].symbols:
                return version
        return later[0]


def means_the_same(anchor: Anchor, source: Source, span: range) -> bool:
    """Whether some lines are the anchor's, but for their layout."""
    if source.text_hash(span) == anchor.text_hash:
        return True
    return _could_be_layout(anchor, source, span) and source.tokens_hash(span) == anchor.tokens_hash


def _positions_of(outcomes: list[LineOutcome]) -> set[int]:
    return {position for outcome in outcomes for position in outcome.positions}


def _is_compact(span: range, outcomes: list[LineOutcome]) -> bool:
    """Whether an anchor's lines are still near enough to each other to be one piece of code."""
    return len(span) < 20 * len(outcomes) + 100


def _is_only_rewrapped(outcomes: list[LineOutcome]) -> bool:
    is_edited = any(outcome.edits for outcome in outcomes)
    return not is_edited and any(outcome.regrouped for outcome in outcomes)


def _could_be_layout(anchor: Anchor, source: Source, span: range) -> bool:
    """A quick way to spare most edited spans the lexer. Rewrapping may add comment marks."""
    old_length, _ = anchor.flow
    new_length = len(without_layout(b"".join(source.lines[span.start : span.stop])))
    slack = 3 * abs(len(span) - len(anchor.lines))
    return bool(anchor.tokens_hash) and (not old_length or abs(new_length - old_length) <= slack)
