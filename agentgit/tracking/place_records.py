"""Placing records on one file: which landing to believe, and what became of it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import NamedTuple

from agentgit.anchors.line_hashes import TELLING
from agentgit.model.anchor import Anchor
from agentgit.model.record import Record
from agentgit.tracking.ancestry import Ancestry
from agentgit.tracking.cache_validity import Footing, joined
from agentgit.tracking.cross_file_moves import Moves
from agentgit.tracking.follow import Follower, Verdict, means_the_same
from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.locate import DISTINCT, Landing, Locator, Needle, is_convincing
from agentgit.tracking.placement import (
    FRESH,
    NEVER_LANDED,
    STALE,
    UNCOMMITTED,
    UNMEASURED,
    WORST_FIRST,
    Placement,
)


class Placed(NamedTuple):
    placement: Placement | None  # None if the record is not about this file
    footing: Footing | None


class Placer:
    """`names` are the paths that the file has had, and `of_run` gives a run's records."""

    def __init__(
        self,
        lineage: Ancestry,
        weave: LineHistory,
        names: Collection[str],
        of_run: Callable[[str], list[Record]],
    ) -> None:
        self._lineage, self._weave, self._names, self._of_run = lineage, weave, names, of_run
        self._changed_at = [v.commit for v in weave.versions if v.commit]
        self._version_at = cache(self._find_version)
        self._written_by = cache(self._find_written)
        self._locator = Locator(weave)
        self._follower = Follower(weave, self._locator, lineage.ignored_commits)
        self.moves = Moves(lineage.repo, lineage.revision, weave)

    def place(self, record: Record) -> Placed:
        each = [self._place(record, anchor) for anchor in record.anchors]
        if len(each) == 1:
            return each[0]
        footings = [footing for _, footing in each if footing]
        footing = joined(footings) if footings and len(footings) == len(each) else None
        if not (parts := [part for part, _ in each if part]):
            return Placed(None, footing)
        worst = min(parts, key=lambda part: WORST_FIRST.index(part.state))
        placement = worst._replace(
            lines=sorted({line for part in parts for line in part.lines}),
            landed=sorted({commit for part in parts for commit in part.landed}),
            new_code=any(part.new_code for part in parts),
            certainty=max(part.certainty for part in parts),
        )
        return Placed(placement, footing)

    def _place(self, record: Record, anchor: Anchor) -> Placed:
        at_home, committed = anchor.path in self._names, len(self._changed_at)
        if not anchor.lines:
            if at_home:
                return Placed(self._whole_file(record, anchor), None)
            return Placed(None, Footing(0, (), "", ()))
        needle, doubts = Needle(self._weave, anchor), self.moves.doubts
        found, landing = self._land(record, needle)
        if landing is not None:
            placement, local = self._follow(record, needle, landing)
            footing = self._footing(needle, landing, placement.lines) if local else None
        elif at_home:
            placement = Placement([], STALE, NEVER_LANDED)
            footing = self._footing(needle, found, ())
            footing = footing._replace(version=max(footing.version, committed), flows=[anchor.flow])
        else:
            placement, footing = None, Footing(committed, (), self._telltales(needle), ())
        return Placed(placement, footing if self.moves.doubts == doubts else None)

    def _follow(self, record: Record, needle: Needle, landing: Landing) -> tuple[Placement, bool]:
        """Also whether the verdict is local."""
        weave, found = self._weave, landing.found
        births = {weave.born[max(found)]}
        trunk, fork = map(self._version_at, self._lineage.forks(record))
        new_code = trunk is None or max(births) > trunk
        if record.kind == "change":
            places, restored = self._follower.authored(needle, landing)
            verdict = Verdict(places, FRESH)
            certainty = 0 if restored else 1 + landing.whole + landing.context
            telling = (weave.born[line] for line in found if weave.is_telling(line))
            births.update(born for born in telling if born > (fork or 0))
        else:
            verdict, certainty = self._follower.judge(needle, landing), 0
        changed_in = None if verdict.version is None else self._commit(verdict.version)
        placement = Placement(
            [place + 1 for place in verdict.places],
            verdict.state,
            verdict.reason,
            changed_in,
            sorted(map(self._commit, births)),
            new_code,
            certainty,
            changed_in,
        )
        return placement, verdict.local

    def _footing(self, needle: Needle, landing: Landing | None, lines: Sequence[int]) -> Footing:
        weave, keys = self._weave, self._telltales(needle)
        places, version = self._follower.remains(landing) if landing else (set(), 0)
        own = [weave.versions[-1].lines[place] for place in places]
        if own and not any(map(weave.is_telling, own)):  # then it matters how often they recur
            keys = " ".join([keys, *weave.keys(own)])
        places.update(line - 1 for line in (*lines[:1], *lines[-1:]))
        return Footing(version, [(min(places), max(places))] if places else (), keys, ())

    def _telltales(self, needle: Needle) -> str:
        """The hashes of its distinct lines, and of those that may be; failing any, of all."""
        weight, keys = self._weave.weight, needle.anchor.lines
        weights = list(map(weight.__getitem__, needle.lines))
        if max(weights) >= DISTINCT:
            keys = [key for key, size in zip(keys, weights, strict=True) if not 0 < size < DISTINCT]
        return " ".join(keys)

    def _find_version(self, commit: str | None) -> int | None:
        """The file's version as of a commit; None if that is not on the first-parent line."""
        lineage = self._lineage
        if (age := lineage.age(commit or "")) is None:
            return None

        def is_later(change: str) -> bool:
            changed = lineage.age(change, walk=False)
            return changed is not None and changed > age

        return bisect_left(self._changed_at, True, key=is_later)

    def _fork(self, record: Record) -> int | None:
        """The last version that the record's writer had from this line of history."""
        return self._version_at(self._lineage.forks(record)[1])

    def _land(self, record: Record, needle: Needle) -> tuple[Landing | None, Landing | None]:
        """The best match that was found, and what of it is believed."""
        weave, locator, is_change = self._weave, self._locator, record.kind == "change"
        at_home, fork = needle.anchor.path in self._names, self._fork(record)
        since = max(fork or 0, weave.oldest_searchable)
        # What a session wrote, or what moved here, cannot have been here before.
        born_after = fork if fork is not None and (is_change or not at_home) else -1
        if born_after >= weave.newest or not (at_home or locator.may_have_come(needle, born_after)):
            return None, None
        possible = born_after < 0 or locator.has_new_line(needle, born_after)
        found = locator.whole(needle, since, born_after) if possible else None
        if found is None:
            found = locator.partial(needle, since) if possible else None
            if at_home or (found and 2 * len(found.found) >= len(found.lines)):
                found = locator.rewrapped(needle, since, born_after) or found
        landing = found
        if found and not found.whole:
            if self._lineage.forks(record)[1] != record.head:
                # A branch may have left this line later than it left the trunk.
                fork = self._version_at(self._lineage.parting(record.head)) or fork
            if fork is not None:
                landing = self._without_older_code(record, found, fork, born_after >= 0)
        if landing is None:
            return found, None
        if at_home:
            return found, landing if landing.whole or is_convincing(landing, is_change) else None
        return found, landing if self.moves.came_here(needle.anchor, landing, is_change) else None

    def _find_written(self, run: str) -> set[int]:
        """The lines that a run's `change` records landed on."""
        changes = (record for record in self._of_run(run) if record.kind == "change")
        landings = (
            self._land(change, Needle(self._weave, anchor))[1]
            for change in changes
            for anchor in change.anchors
            if anchor.lines
        )
        return {line for landing in landings if landing for line in landing.found}

    def _without_older_code(
        self, record: Record, landing: Landing, fork: int, only_new: bool
    ) -> Landing | None:
        """An unmerged branch's anchor also matches in part: the part that the branch left alone."""
        weave = self._weave
        new = {line for line in landing.found if weave.born[line] > fork}
        if only_new:
            kept = [line if line in new else None for line in landing.lines]
            weight = weave.weigh("".join(weave.symbol[line] for line in new))
            return landing._replace(lines=kept, weight=weight) if weight >= TELLING else None
        if any(map(weave.is_telling, new)):
            return landing
        # All that matches is old. It is this work's if the lines among it have changed since,
        # on the record's own branch or at the hands of its session.
        same_branch = record.branch == self._lineage.branch
        first, last = landing.found[0], landing.found[-1]
        for version in range(fork + 1, min(weave.died[first], weave.died[last], weave.newest + 1)):
            lines = weave.versions[version].lines
            if version >= landing.version and any(a for _, a in weave.versions[version].replaced):
                among = lines[max(0, lines.index(first) - 1) : lines.index(last) + 2]
                changed = [line for line in among if weave.born[line] == version]
                if changed:
                    ours = same_branch or self._is_by_its_run(record, changed)
                    return landing._replace(version=version) if ours else None
        return None

    def _is_by_its_run(self, record: Record, lines: list[int]) -> bool:
        run = record.run
        return record.kind != "change" and not self._written_by(run).isdisjoint(lines)

    def _whole_file(self, record: Record, anchor: Anchor) -> Placement:
        if anchor.unmeasured or not anchor.text_hash:
            return Placement([], UNMEASURED, anchor.unmeasured or "its anchor has no hashes")
        weave = self._weave
        fork = self._fork(record)
        if means_the_same(anchor, self._follower.source, range(len(weave.versions[-1].lines))):
            return Placement([], FRESH, landed=[self._commit(weave.newest)])
        held = self._follower.last_holding_file(anchor, fork or 0)
        if held is None:
            return Placement([], STALE, "the file changed")
        changed_in, landed = self._commit(held + 1), [self._commit(held)]
        return Placement([], STALE, "the file changed", changed_in, landed, changed_in=changed_in)

    def _commit(self, version: int) -> str:
        return self._weave.versions[version].commit or UNCOMMITTED
