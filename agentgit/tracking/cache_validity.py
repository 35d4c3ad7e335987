"""What a placement rests on, so that it can outlive a change elsewhere in the file."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgit.anchors.line_ranges import runs
from agentgit.model.anchor import CONTEXT
from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.locate import DISTINCT
from agentgit.tracking.rewrapped_text import REWRAP_REACH, Flow, Flows

_REACH = REWRAP_REACH + CONTEXT  # no line further from an anchor's own has a say in its placing
_DROPPED = -1  # in place of the id of a line from a version that is no longer in the history

Spans = Sequence[tuple[int, int]]
Fields = tuple[int, Spans, str, Sequence[Flow]]  # a footing as the cache holds it


class Footing(NamedTuple):
    """A record whose state turns on more than this, such as the blocks above it, has none."""

    version: int  # the last that brought, changed or removed any of its lines
    spans: Spans  # the first and last place of what is left of each anchor
    keys: str  # of lines that would bear on it, were they to come or go anywhere in the file
    flows: Sequence[Flow]  # of anchors that may yet land, wrapped anew


def joined(parts: Sequence[Footing]) -> Footing:
    return Footing(
        max(part.version for part in parts),
        [span for part in parts for span in part.spans],
        " ".join(part.keys for part in parts),
        [flow for part in parts for flow in part.flows],
    )


class Drift:
    """How the file has changed since it was the lines `was`, which had the hashes `keys`.

    The weave of that time had the first `shared` versions in common with this one.
    """

    def __init__(
        self, weave: LineHistory, shared: int, was: Sequence[int], keys: Sequence[str]
    ) -> None:
        self._weave, self._shared, self._flows = weave, shared, Flows(weave)
        first_new = weave.born_by(shared)
        self._was = [line if line < first_new else _DROPPED for line in was]
        self._now = list(weave.versions[-1].lines)
        place = {line: n for n, line in enumerate(self._now)}
        self._places = [place.get(line, _DROPPED) for line in self._was]
        kept = place.keys() & self._was
        self._stirred = set(weave.keys(range(first_new, len(weave.text))))
        self._stirred.update(keys[n] for n in self._near_changes(self._was, kept))
        near = {self._now[n] for n in self._near_changes(self._now, kept)}
        self._stirred.update(weave.keys(near))
        self._near = runs(n for n, line in enumerate(weave.versions[-1].filled) if line in near)

    def carry(self, version: int, spans: Spans, keys: str, flows: Sequence[Flow]) -> Fields | None:
        """A footing in the file as it is, or None if its record must be placed again."""
        if version > self._shared or not self._stirred.isdisjoint(keys.split()):
            return None
        if not spans and not flows:
            return version, spans, keys, flows
        places, newest = self._places, self._weave.newest
        if not all(self._is_untouched(*span) for span in spans) or any(
            self._flows.find(flow, newest, self._near) for flow in flows
        ):
            return None
        return version, [(places[a], places[b]) for a, b in spans], keys, flows

    def renumber(self, lines: Iterable[int]) -> list[int]:
        """Lines within a footing that was carried, counted from 1."""
        places = self._places
        return [places[line - 1] + 1 for line in lines]

    def _is_untouched(self, first: int, last: int) -> bool:
        if (now := self._places[first]) == _DROPPED:
            return False
        before = self._was[max(0, first - _REACH) : last + _REACH]
        return before == self._now[max(0, now - _REACH) : now + last - first + _REACH]

    def _near_changes(self, lines: list[int], kept: set[int]) -> set[int]:
        """The places of lines that came or went, and around them as far as a distinct line.

        So an anchor that a change completes, or gives context, has a distinct line among them.
        """
        weave = self._weave
        changed = [n for n, line in enumerate(lines) if line not in kept]
        near = set(changed)
        for start in changed:
            for step in (-1, 1):
                place, filled = start + step, 0
                while 0 <= place < len(lines) and lines[place] in kept:
                    near.add(place)
                    weight = weave.weight[weave.symbol[lines[place]]]
                    if filled >= CONTEXT and weight >= DISTINCT:
                        break
                    place, filled = place + step, filled + bool(weight)
        return near
