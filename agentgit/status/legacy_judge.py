"""Whether a record's reason still holds, wherever its code has gone. Computed on each read."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.history import changed_files
from agentgit.index.queries import records_by_id, replacements
from agentgit.model.anchor import Anchor
from agentgit.model.record import Json, Record
from agentgit.system.process import GitError
from agentgit.tracking.placement import (
    FRESH,
    GONE,
    STALE,
    UNCOMMITTED,
    UNMEASURED,
    WORST_FIRST,
    Placement,
)
from agentgit.tracking.revision import Revision, keys_in
from agentgit.tracking.tracer import Tracer

_MOST_MOVES = 36
_SPLIT = 6  # the moves that code counts for when several files may have taken it
_MOST_FILES_SEARCHED = 200  # in the commit that took the code away
_DEEPEST_DEPENDENCY = 100


class Freshness(NamedTuple):
    state: str
    reason: str = ""
    stale_since: str | None = None  # a commit id, or "uncommitted"
    root_cause: str | None = None  # for an echo: the stale record that it depends on
    places: tuple[tuple[str, tuple[int, ...]], ...] = ()  # each file that has its code, and where
    landed: bool = False  # its code is, or once was, on this line of history

    def as_json(self) -> Json:
        fields = {
            "reason": self.reason,
            "stale_since": self.stale_since,
            "root_cause": self.root_cause,
        }
        return {"state": self.state} | {name: value for name, value in fields.items() if value}


def of_placement(path: str, placement: Placement) -> Freshness:
    places = (
        ((path, tuple(placement.lines)),) if placement.lines or placement.state != STALE else ()
    )
    since, landed = placement.stale_since, bool(placement.landed)
    return Freshness(placement.state, placement.reason, since, None, places, landed)


def worst(parts: list[Freshness]) -> Freshness:
    """One state for a record with several anchors."""
    chosen = min(parts, key=lambda part: WORST_FIRST.index(part.state))
    places = tuple(dict.fromkeys(place for part in parts for place in part.places))
    return chosen._replace(places=places, landed=any(part.landed for part in parts))


class Judge:
    """Judges records at a tracer's revision."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer, self._repo = tracer, tracer.repo
        self._own: dict[str, Freshness] = {}
        self._keys = cache(keys_in)

    def judge_all(self, records: Iterable[Record]) -> dict[str, Freshness]:
        listed = list(records)
        self.prepare(listed)
        return {record.id: self.judge(record) for record in listed}

    def prepare(self, records: Iterable[Record]) -> None:
        """Place many at once, which costs far less than one by one."""
        by_path: dict[str, list[str]] = {}
        for record in records:
            for path in record.paths:
                by_path.setdefault(path, []).append(record.id)
        for path, ids in by_path.items():
            self._placed(path, ids)

    def judge(self, record: Record) -> Freshness:
        return self.with_echo(record, self.own(record))

    def own(self, record: Record) -> Freshness:
        """By its own code alone."""
        if record.id not in self._own:
            parts = [self.in_file(record, path) for path in record.paths]
            self._own[record.id] = worst(parts or [Freshness(UNMEASURED, "it has no anchor")])
        return self._own[record.id]

    def with_echo(self, record: Record, own: Freshness) -> Freshness:
        """Stale as well if something that it depends on is."""
        if "links" not in record.fields:
            return own
        index = self._tracer.index
        seen, level = {record.id}, record.links.get("depends_on", [])
        for _ in range(_DEEPEST_DEPENDENCY):
            if own.state == STALE or not (level := [key for key in level if key not in seen]):
                break
            seen.update(level)
            confirmed = replacements(index, level, ("confirms",))
            causes = records_by_id(index, [key for key in level if key not in confirmed], False)
            for cause in causes:
                if (state := self.own(cause)).state == STALE:
                    reason = f"it depends on {cause.short_id}, which is stale"
                    return own._replace(
                        state=STALE,
                        reason=reason,
                        stale_since=state.stale_since,
                        root_cause=cause.id,
                    )
            level = [key for cause in causes for key in cause.links.get("depends_on", [])]
            level += [key for later in confirmed.values() for key, _ in later]
        return own

    def in_file(self, record: Record, path: str, moves: int = 0) -> Freshness:
        """The part of a record that was anchored in `path`, followed into other files."""
        anchors = record.anchors
        own = [anchor for anchor in anchors if moves or anchor.path == path]
        if all(anchor.unmeasured and not anchor.lines for anchor in own):
            return Freshness(UNMEASURED, own[0].unmeasured, places=((path, ()),))
        if placement := self._placed(path, [record.id]).get(record.id):
            here = of_placement(path, placement)
        else:
            removal = self._removal(path)
            here = Freshness(STALE, "its file is gone", removal, landed=removal is not None)
        left = here.reason in (GONE, "its file is gone") or (here.state == STALE and len(own) == 1)
        if left and here.stale_since and moves < _MOST_MOVES:
            destinations = self._destinations(own, path, here.stale_since)
            moves += 1 if len(destinations) == 1 else _SPLIT
            for destination in destinations:
                there = self.in_file(record, destination, moves)
                if there.state == FRESH or (there.places and not here.places):
                    return there
        return here

    def _placed(self, path: str, ids: list[str]) -> dict[str, Placement]:
        try:
            trace = self._tracer.trace(path)
        except AgentGitError as error:
            return dict.fromkeys(ids, Placement([], UNMEASURED, str(error).partition(";")[0]))
        return trace.place(ids) if trace else {}

    def _removal(self, path: str) -> str | None:
        commit = self._tracer.revision.commit
        if not commit or not self._tracer.history or "\0" in path:
            return None
        if Revision(commit).read(self._repo, path) is not None:
            return UNCOMMITTED
        try:
            return self._tracer.revision.last_change(self._repo, path) or None
        except GitError:  # a stranger's path may lead out of the repository
            return None

    def _destinations(self, anchors: list[Anchor], path: str, commit: str) -> list[str]:
        """The files that `commit` changed and that then held some of the anchored lines."""
        revision = self._tracer.revision if commit == UNCOMMITTED else Revision(commit)
        try:
            changes = revision.uncommitted(self._repo) or changed_files(
                self._repo, f"{commit}^", commit
            )
        except GitError:  # it has no parent here
            return []
        if renamed := [c.new for c in changes if c.old == path and c.new not in (None, path)]:
            return [name for name in renamed if name]
        wanted = {key for anchor in anchors for key in anchor.lines}
        found = []
        for name in [c.new for c in changes if c.new and c.new != path][:_MOST_FILES_SEARCHED]:
            if 2 * len(wanted & self._keys(self._repo, revision, name)) > len(wanted):
                found.append(name)
        return found
