"""Comparing the lines around a span with those that an anchor expects there."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.model.anchor import CONTEXT, WITHHELD


class MatchingNeighbours(NamedTuple):
    above: int
    below: int


def matching_neighbours(
    keys: Sequence[str], span: range, before: Sequence[str], after: Sequence[str]
) -> MatchingNeighbours:
    """How many lines above and below `span` are as expected. An edge of the file fills a side."""
    above = keys[max(0, span.start - CONTEXT) : span.start]
    below = keys[span.stop : span.stop + CONTEXT]
    return MatchingNeighbours(_matching(above[::-1], before[::-1]), _matching(below, after))


def _matching(found: Sequence[str], expected: Sequence[str]) -> int:
    for count, (key, expected_key) in enumerate(zip(found, expected, strict=False)):
        if expected_key not in (key, WITHHELD):
            return count
    return CONTEXT if len(found) == len(expected) else min(len(found), len(expected))
