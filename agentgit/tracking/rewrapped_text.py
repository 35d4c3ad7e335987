"""Finding text in a file's versions however it is broken into lines."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain, count
from typing import NamedTuple

from agentgit.anchors.line_hashes import digest, flowed
from agentgit.tracking.line_history import LineHistory

Flow = tuple[int, str]  # the length and hash of some lines without their layout

REWRAP_REACH = 8
_MOST_VERSIONS_KEPT = 24


class _Text(NamedTuple):
    """A version without its layout."""

    data: bytes
    offsets: list[int]  # where each line starts, and the last ends
    places: dict[int, int]  # of the last line to start at each offset


class Flows:
    """Places count a version's lines that are not blank."""

    def __init__(self, weave: LineHistory) -> None:
        self._weave = weave
        self._texts: dict[int, _Text] = {}

    def find(self, flow: Flow, version: int, among: Sequence[range] | None = None) -> list[range]:
        """Each run of whole lines that holds the text. With `among`, only near those places."""
        (length, wanted), (data, offsets, places) = flow, self._text(version)
        starts: Iterable[int] = places
        if among is not None:
            firsts = (bisect_left(offsets, offsets[span.start] - length) for span in among)
            near = (offsets[first : span.stop] for first, span in zip(firsts, among, strict=True))
            starts = chain.from_iterable(near)
        return [
            range(places[end - length], places[end])
            for end in sorted(places.keys() & map(length.__add__, starts))
            if digest(data[end - length : end]) == wanted
        ]

    def near(self, flow: Flow, line: int) -> list[int]:
        """The lines that hold the text today, if they start at `line` or a little above."""
        (length, wanted), (data, offsets, places) = flow, self._text(self._weave.newest)
        filled = self._weave.versions[-1].filled
        place = filled.index(line)
        for first in range(place, max(-1, place - REWRAP_REACH), -1):
            end = offsets[first] + length
            if end in places and digest(data[offsets[first] : end]) == wanted:
                return list(filled[first : places[end]])
        return []

    def _text(self, version: int) -> _Text:
        if version not in self._texts:
            if len(self._texts) > _MOST_VERSIONS_KEPT:
                del self._texts[next(iter(self._texts))]
            pieces = list(map(self._flowed.__getitem__, self._weave.versions[version].filled))
            offsets = list(accumulate(map(len, pieces), initial=0))
            self._texts[version] = _Text(b"".join(pieces), offsets, dict(zip(offsets, count())))
        return self._texts[version]

    @cached_property
    def _flowed(self) -> list[bytes]:
        return list(map(flowed, self._weave.text))
