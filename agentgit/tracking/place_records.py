"""Placing records on one file: which match to believe, and what became of it."""

from bisect import bisect_left
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from agentgit.anchors.line_hashes import DISTINCTIVE_LENGTH
from agentgit.model.anchor import Anchor
from agentgit.model.ids import CommitId, RepoPath, RunId
from agentgit.model.record import ChangeRecord, Record
from agentgit.tracking.ancestry import Ancestry
from agentgit.tracking.anchor_search import DISTINCT, Locator, Match, Pattern, is_convincing
from agentgit.tracking.cache_validity import Dependencies, combined
from agentgit.tracking.cross_file_moves import MoveDetector
from agentgit.tracking.follow import Follower, Verdict, means_the_same
from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.placement import (
    FRESH,
    NEVER_LANDED,
    STALE,
    UNCOMMITTED,
    UNMEASURED,
    WORST_FIRST,
    Placement,
)
from agentgit.tracking.placement_dependencies import Facts, PlacementDependencies
from agentgit.tracking.wide_records import WideRecord

_FILE_CHANGED = "the file changed"


class Placed(NamedTuple):
    placement: Placement | None  # None if the record is not about this file
    dependencies: Dependencies | None  # None if any change to the file may alter it


class _Search(NamedTuple):
    best: Match | None = None
    believed: Match | None = None  # all of the best match, part of it, or nothing


class _LinesOfRun(NamedTuple):
    lines: set[int]  # those that the run's `change` records matched
    facts: Facts  # that were consulted to find them


class Placer:
    """`names` are the paths that the file has had."""

    def __init__(
        self,
        ancestry: Ancestry,
        history: LineHistory,
        names: Collection[RepoPath],
        outside: PlacementDependencies,
    ) -> None:
        self._ancestry = ancestry
        self._history = history
        self._names = names
        self._outside = outside
        self._commits = [version.commit for version in history.versions if version.commit]
        self._version_at = cache(self._find_version)
        self._lines_of_run = cache(self._find_lines_of_run)
        self._locator = Locator(history)
        self._follower = Follower(history, self._locator, ancestry.ignored_commits)
        self._moves = MoveDetector(ancestry, history, outside)
        self.surroundings = self._follower.surroundings

    def place(self, record: Record, wide: WideRecord | None = None) -> Placed:
        if wide:
            # To place it again costs less than to watch for the lines of all its other files.
            anchors = wide.anchors_for(self._history, self._names)
            return Placed(self._place_anchors(record, anchors).placement, None)
        return self._place_anchors(record, record.anchors)

    def _place_anchors(self, record: Record, anchors: list[Anchor]) -> Placed:
        parts = [self._place_anchor(record, anchor) for anchor in anchors]
        if len(parts) == 1:
            return parts[0]
        known = [part.dependencies for part in parts if part.dependencies]
        dependencies = combined(known) if known and len(known) == len(parts) else None
        placements = [part.placement for part in parts if part.placement]
        if not placements:
            return Placed(None, dependencies)
        worst = min(placements, key=lambda each: WORST_FIRST.index(each.state))
        placement = worst._replace(
            lines=sorted({line for each in placements for line in each.lines}),
            landed=sorted({commit for each in placements for commit in each.landed}),
            new_code=any(each.new_code for each in placements),
            certainty=max(each.certainty for each in placements),
        )
        return Placed(placement, dependencies)

    def _place_anchor(self, record: Record, anchor: Anchor) -> Placed:
        is_own_file = anchor.path in self._names
        if not anchor.lines:
            if is_own_file:
                return Placed(self._place_whole_file(record, anchor), None)
            return Placed(None, Dependencies(0))
        pattern = Pattern(self._history, anchor)
        search = self._search(record, pattern)
        if search.believed:
            return self._follow(record, pattern, search.believed)
        last_committed = len(self._commits)
        if not is_own_file:
            return Placed(None, Dependencies(last_committed, self._watched_keys(pattern)))
        dependencies = self._dependencies(pattern, search.best, Verdict([], STALE))
        length, text_hash = anchor.flow
        dependencies = dependencies._replace(
            version=max(dependencies.version, last_committed), awaited=[(length, text_hash)]
        )
        return Placed(Placement([], STALE, NEVER_LANDED), dependencies)

    def _follow(self, record: Record, pattern: Pattern, match: Match) -> Placed:
        history = self._history
        found = match.found
        forks = self._ancestry.writer_commits(record)
        base_version = self._version_at(forks.oldest)
        head_version = self._version_at(forks.newest)
        last_added = history.added_in[max(found)]
        additions = {last_added}
        certainty = 0
        if isinstance(record, ChangeRecord):
            authorship = self._follower.authorship(pattern, match)
            verdict = Verdict(authorship.positions, FRESH)
            if not authorship.was_restored:
                certainty = match.context + (2 if match.whole else 1)
            for line in filter(history.is_distinctive, found):
                if history.added_in[line] > (head_version or 0):
                    additions.add(history.added_in[line])
        else:
            if head_version is None or last_added <= head_version:
                match = match._replace(predates_record=True)
            verdict = self._follower.judge(pattern, match)
        changed_in = None if verdict.version is None else self._commit_of(verdict.version)
        placement = Placement(
            lines=[position + 1 for position in verdict.positions],
            state=verdict.state,
            reason=verdict.reason,
            stale_since=changed_in,
            landed=sorted(map(self._commit_of, additions)),
            new_code=base_version is None or last_added > base_version,
            certainty=certainty,
            changed_in=changed_in,
        )
        if not verdict.is_reusable:
            return Placed(placement, None)
        return Placed(placement, self._dependencies(pattern, match, verdict))

    def _dependencies(
        self, pattern: Pattern, match: Match | None, verdict: Verdict
    ) -> Dependencies:
        history = self._history
        keys = [self._watched_keys(pattern)]
        if match is None:
            return Dependencies(0, keys[0])
        positions, version = self._follower.remains(match)
        own = [history.versions[-1].lines[position] for position in positions]
        if not any(map(history.is_distinctive, own)):  # then it matters how often they recur
            keys += history.keys(own)
        positions.update(verdict.positions[:1], verdict.positions[-1:])
        spans = [(min(positions), max(positions))] if positions else []
        surroundings = []
        if self.surroundings and verdict.finding and (span := verdict.checked_span):
            surroundings.append((span.start, span.stop, self.surroundings.fingerprint(span)))
            keys += verdict.finding.watched_keys
            version = max(version, verdict.finding.version)
        return Dependencies(version, " ".join(keys), spans, (), surroundings)

    def _watched_keys(self, pattern: Pattern) -> str:
        """The keys of its distinct lines, and of those that may be; failing any, of all."""
        keys = pattern.anchor.lines
        weights = list(map(self._history.weight.__getitem__, pattern.lines))
        if max(weights) >= DISTINCT:
            pairs = zip(keys, weights, strict=True)
            keys = [key for key, weight in pairs if not 0 < weight < DISTINCT]
        return " ".join(keys)

    def _find_version(self, commit: CommitId | None) -> int | None:
        """The file's version as of a commit; None if that is not on the first-parent line."""
        ancestry = self._ancestry
        position = ancestry.position(commit) if commit else None
        if position is None:
            return None

        def is_later(change: CommitId) -> bool:
            change_position = ancestry.position(change, walk=False)
            return change_position is not None and change_position > position

        return bisect_left(self._commits, True, key=is_later)

    def _fork_version(self, record: Record) -> int | None:
        """The last version that the record's writer had from this line of history."""
        return self._version_at(self._ancestry.writer_commits(record).newest)

    def _search(self, record: Record, pattern: Pattern) -> _Search:
        is_change = isinstance(record, ChangeRecord)
        is_own_file = pattern.anchor.path in self._names
        fork = self._fork_version(record)
        # What a session wrote, or what moved here, cannot have been here before.
        added_after = fork if fork is not None and (is_change or not is_own_file) else -1
        best = self._best_match(pattern, fork, added_after)
        match = best
        if best and not best.whole:
            if self._ancestry.writer_commits(record).newest != record.head:
                # A branch may have left this line later than it left the trunk.
                fork = self._version_at(self._outside.merge_base(record.head)) or fork
            if fork is not None and added_after >= 0:
                match = self._only_newer_lines(best, fork)
            elif fork is not None:
                match = self._unless_unmerged(record, best, fork)
        if match is None:
            return _Search(best)
        if is_own_file:
            is_believed = match.whole or is_convincing(match, is_change)
        else:
            is_believed = self._moves.moved_here(pattern.anchor, match, is_change)
        return _Search(best, match if is_believed else None)

    def _best_match(self, pattern: Pattern, fork: int | None, added_after: int) -> Match | None:
        """The anchor whole, or else rewrapped, or else in part."""
        history = self._history
        locator = self._locator
        is_own_file = pattern.anchor.path in self._names
        if added_after >= history.newest:
            return None
        if not is_own_file and not locator.may_have_arrived(pattern, added_after):
            return None
        since = max(fork or 0, history.oldest_searchable)
        partial = None
        if added_after < 0 or locator.has_new_line(pattern, added_after):
            if whole := locator.whole(pattern, since, added_after):
                return whole
            is_sessions_work = is_own_file and added_after >= 0
            if is_sessions_work and (
                whole := locator.among_later_lines(pattern, since, added_after)
            ):
                return whole
            partial = locator.partial(pattern, since)
        if is_own_file or (partial and 2 * len(partial.found) >= len(partial.lines)):
            return locator.rewrapped(pattern, since, added_after) or partial
        return partial

    def _only_newer_lines(self, match: Match, fork: int) -> Match | None:
        """A partial match without the lines that were there before its record's work began."""
        history = self._history
        new = {line for line in match.found if history.added_in[line] > fork}
        weight = history.weigh("".join(history.symbol[line] for line in new))
        if weight < DISTINCTIVE_LENGTH:
            return None
        lines = [line if line in new else None for line in match.lines]
        return match._replace(lines=lines, weight=weight)

    def _unless_unmerged(self, record: Record, match: Match, fork: int) -> Match | None:
        """An unmerged branch's anchor also matches in part: the part that the branch left alone."""
        history = self._history
        found = match.found
        if any(history.added_in[line] > fork and history.is_distinctive(line) for line in found):
            return match
        # All that matches is old. It is this work's if the lines among it have changed since,
        # on the record's own branch or at the hands of its session.
        first = found[0]
        last = found[-1]
        end = min(history.removed_in[first], history.removed_in[last], history.newest + 1)
        for version in range(max(fork + 1, match.version), end):
            if not any(added for _, added in history.versions[version].replaced):
                continue
            lines = history.versions[version].lines
            among = lines[max(0, lines.index(first) - 1) : lines.index(last) + 2]
            if changed := [line for line in among if history.added_in[line] == version]:
                is_own_work = self._is_own_work(record, changed)
                return match._replace(version=version) if is_own_work else None
        return None

    def _is_own_work(self, record: Record, lines: list[int]) -> bool:
        if record.branch == self._outside.branch():
            return True
        if isinstance(record, ChangeRecord):
            return False
        written = self._lines_of_run(record.run)
        self._outside.consulted.update(written.facts)
        return not written.lines.isdisjoint(lines)

    def _find_lines_of_run(self, run: RunId) -> _LinesOfRun:
        lines: set[int] = set()
        for change in self._outside.changes_of(run):
            for anchor in change.anchors:
                if not anchor.lines:
                    continue
                if match := self._search(change, Pattern(self._history, anchor)).believed:
                    lines.update(match.found)
        return _LinesOfRun(lines, dict(self._outside.consulted))

    def _place_whole_file(self, record: Record, anchor: Anchor) -> Placement:
        if anchor.unmeasured or not anchor.text_hash:
            return Placement([], UNMEASURED, anchor.unmeasured or "its anchor has no hashes")
        source = self._follower.source
        if means_the_same(anchor, source, range(len(source.lines))):
            return Placement([], FRESH, landed=[self._commit_of(self._history.newest)])
        last = self._follower.last_version_as_anchored(anchor, self._fork_version(record) or 0)
        if last is None:
            return Placement([], STALE, _FILE_CHANGED)
        changed_in = self._commit_of(last + 1)
        landed = [self._commit_of(last)]
        return Placement([], STALE, _FILE_CHANGED, changed_in, landed, changed_in=changed_in)

    def _commit_of(self, version: int) -> CommitId:
        return self._history.versions[version].commit or UNCOMMITTED
