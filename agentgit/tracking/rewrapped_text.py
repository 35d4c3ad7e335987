"""Finding text in a file's versions however it is broken into lines."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, count
from typing import NamedTuple

from agentgit.anchors.line_hashes import digest, without_layout
from agentgit.tracking.line_history import LineHistory

# The length and hash of some lines without their layout, as an anchor stores them.
UnwrappedHash = tuple[int, str]

REWRAP_REACH = 8  # how many lines above its own a rewrapped anchor is looked for
_MAX_VERSIONS_KEPT = 24


class _UnwrappedVersion(NamedTuple):
    data: bytes  # the whole version, without its layout
    offsets: list[int]  # where each line starts, and the last ends
    positions: dict[int, int]  # of the last line to start at each offset


class RewrapFinder:
    """Positions count a version's lines that are not blank."""

    def __init__(self, history: LineHistory) -> None:
        self._history = history
        self._versions: dict[int, _UnwrappedVersion] = {}

    def find(
        self, wanted: UnwrappedHash, version: int, near: Sequence[range] | None = None
    ) -> list[range]:
        """Each run of whole lines that holds the text; with `near`, only around those spans."""
        length, wanted_hash = wanted
        data, offsets, positions = self._unwrapped(version)
        starts: Iterable[int] = positions
        if near is not None:
            starts = []
            for span in near:
                first = bisect_left(offsets, offsets[span.start] - length)
                starts += offsets[first : span.stop]
        ends = sorted(positions.keys() & map(length.__add__, starts))
        return [
            range(positions[end - length], positions[end])
            for end in ends
            if digest(data[end - length : end]) == wanted_hash
        ]

    def lines_around(self, wanted: UnwrappedHash, line: int) -> list[int]:
        """The ids of the lines that hold the text today, from `line` or a little above it."""
        length, wanted_hash = wanted
        data, offsets, positions = self._unwrapped(self._history.newest)
        filled = self._history.versions[-1].filled
        position = filled.index(line)
        for first in range(position, max(-1, position - REWRAP_REACH), -1):
            end = offsets[first] + length
            if end in positions and digest(data[offsets[first] : end]) == wanted_hash:
                return list(filled[first : positions[end]])
        return []

    def _unwrapped(self, version: int) -> _UnwrappedVersion:
        if version not in self._versions:
            if len(self._versions) > _MAX_VERSIONS_KEPT:
                del self._versions[next(iter(self._versions))]
            filled = self._history.versions[version].filled
            pieces = list(map(self._unwrapped_lines.__getitem__, filled))
            offsets = list(accumulate(map(len, pieces), initial=0))
            positions = dict(zip(offsets, count()))
            self._versions[version] = _UnwrappedVersion(b"".join(pieces), offsets, positions)
        return self._versions[version]

    @cached_property
    def _unwrapped_lines(self) -> list[bytes]:
        return list(map(without_layout, self._history.text))
