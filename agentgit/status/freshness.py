"""What a record's code says of it: fresh, stale or unmeasured, why, and where that code is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.record import Json
from agentgit.tracking.placement import STALE, WORST_FIRST, Placement


class Place(NamedTuple):
    path: RepoPath
    lines: tuple[int, ...]  # counted from 1; none for a record about the whole file


class Freshness(NamedTuple):
    state: str
    reason: str = ""
    stale_since: str | None = None  # a commit id, or "uncommitted"
    root_cause: RecordId | None = None  # the stale record that it depends on, if that is why
    places: tuple[Place, ...] = ()
    landed: bool = False  # its code is, or once was, in this history

    @classmethod
    def of_placement(cls, path: RepoPath, placement: Placement) -> "Freshness":
        is_there = placement.lines or placement.state != STALE
        places = (Place(path, tuple(placement.lines)),) if is_there else ()
        landed = bool(placement.landed)
        return cls(placement.state, placement.reason, placement.stale_since, None, places, landed)

    @classmethod
    def from_plain(cls, plain: Sequence[Any]) -> "Freshness":
        state, reason, stale_since, root_cause, places, landed = plain
        return cls(state, reason, stale_since, root_cause, tuple(map(Place._make, places)), landed)

    def as_plain(self) -> tuple[Any, ...]:
        """In built-in types alone, for the cache."""
        places = [tuple(place) for place in self.places]
        return self.state, self.reason, self.stale_since, self.root_cause, places, self.landed

    def as_json(self) -> Json:
        why = {
            "reason": self.reason,
            "stale_since": self.stale_since,
            "root_cause": self.root_cause,
        }
        return {"state": self.state} | {name: value for name, value in why.items() if value}


def worst(parts: list[Freshness]) -> Freshness:
    """One verdict for a record that is anchored in several files."""
    if len(parts) == 1:
        return parts[0]
    chosen = min(parts, key=lambda part: WORST_FIRST.index(part.state))
    places = tuple(dict.fromkeys(place for part in parts for place in part.places))
    return chosen._replace(places=places, landed=any(part.landed for part in parts))
