"""Decides whether a record's cached placement is still valid after the file changes.

A position here counts all the lines of a version, from 0.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgit.anchors.line_ranges import as_ranges
from agentgit.model.anchor import CONTEXT
from agentgit.tracking.anchor_search import DISTINCT
from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.rewrapped_text import REWRAP_REACH, RewrapFinder, UnwrappedHash
from agentgit.tracking.surroundings_check import SurroundingsCheck

_REACH = REWRAP_REACH + CONTEXT  # no line further from an anchor's own affects where it is found
_DROPPED = -1  # in place of the id or position of a line that is no longer in the history


class Dependencies(NamedTuple):
    """The parts of a file that a placement depends on. Its fields are types that can be cached."""

    version: int  # the last that brought, changed or removed any of its lines
    keys: str = ""  # of lines that would affect it, were they to come or go anywhere in the file
    spans: Sequence[tuple[int, int]] = ()  # the first and last position of each anchor's remains
    awaited: Sequence[UnwrappedHash] = ()  # of anchors that may yet arrive, wrapped anew
    # The start and stop of each fresh anchor, and the fingerprint of its surroundings.
    surroundings: Sequence[tuple[int, int, str]] = ()


def combined(parts: Sequence[Dependencies]) -> Dependencies:
    """The dependencies of a record with several anchors."""
    return Dependencies(
        max(part.version for part in parts),
        " ".join(part.keys for part in parts),
        [span for part in parts for span in part.spans],
        [text for part in parts for text in part.awaited],
        [around for part in parts for around in part.surroundings],
    )


class ChangesSinceCached:
    """How the file has changed since it had the lines `old_lines`, whose keys were `old_keys`.

    The history of that time had its first `shared_versions` in common with this one.
    """

    def __init__(
        self,
        history: LineHistory,
        surroundings: SurroundingsCheck | None,
        shared_versions: int,
        old_lines: Sequence[int],
        old_keys: Sequence[str],
    ) -> None:
        self._history = history
        self._surroundings = surroundings
        self._shared_versions = shared_versions
        self._rewraps = RewrapFinder(history)
        first_new = history.first_line_after(shared_versions)
        self._old = [line if line < first_new else _DROPPED for line in old_lines]
        self._new = list(history.versions[-1].lines)
        position_of = {line: position for position, line in enumerate(self._new)}
        self._new_positions = [position_of.get(line, _DROPPED) for line in self._old]

        kept = position_of.keys() & self._old
        near_changes = {self._new[position] for position in self._near_changes(self._new, kept)}
        self._affected_keys = set(history.keys(range(first_new, len(history.text))))
        self._affected_keys.update(history.keys(near_changes))
        for position in self._near_changes(self._old, kept):
            self._affected_keys.add(old_keys[position])
        filled = enumerate(history.versions[-1].filled)
        self._changed_spans = as_ranges(
            position for position, line in filled if line in near_changes
        )

    def carry_over(self, old: Dependencies) -> Dependencies | None:
        """The same dependencies in the file as it is; None if the record must be placed again."""
        if old.version > self._shared_versions:
            return None
        if not self._affected_keys.isdisjoint(old.keys.split()):
            return None
        if not old.spans and not old.awaited:
            return old
        if not all(self._is_untouched(first, last) for first, last in old.spans):
            return None
        for text in old.awaited:
            if self._rewraps.find(text, self._history.newest, self._changed_spans):
                return None
        moved_to = self._new_positions
        surroundings = []
        for start, stop, fingerprint in old.surroundings:
            span = range(moved_to[start], moved_to[start] + stop - start)
            if not self._surroundings or self._surroundings.fingerprint(span) != fingerprint:
                return None
            surroundings.append((span.start, span.stop, fingerprint))
        spans = [(moved_to[first], moved_to[last]) for first, last in old.spans]
        return Dependencies(old.version, old.keys, spans, old.awaited, surroundings)

    def renumber(self, numbers: Iterable[int]) -> list[int]:
        """The new line numbers, counted from 1, of a placement that was carried over."""
        moved_to = self._new_positions
        return [moved_to[number - 1] + 1 for number in numbers]

    def _is_untouched(self, first: int, last: int) -> bool:
        new_first = self._new_positions[first]
        if new_first == _DROPPED:
            return False
        new_last = new_first + last - first
        old = self._old[max(0, first - _REACH) : last + _REACH]
        return old == self._new[max(0, new_first - _REACH) : new_last + _REACH]

    def _near_changes(self, lines: list[int], kept: set[int]) -> set[int]:
        """The positions of lines that came or went, and around them as far as a distinct line.

        So an anchor that a change completes, or gives context, has a distinct line among them.
        """
        history = self._history
        changed = [position for position, line in enumerate(lines) if line not in kept]
        near = set(changed)
        for start in changed:
            for step in (-1, 1):
                position = start + step
                filled = 0
                while 0 <= position < len(lines) and lines[position] in kept:
                    near.add(position)
                    weight = history.weight[history.symbol[lines[position]]]
                    if filled >= CONTEXT and weight >= DISTINCT:
                        break
                    position += step
                    if weight:
                        filled += 1
        return near
