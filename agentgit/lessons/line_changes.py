"""A commit's change as a set of numbers, so that two changes are quick to compare.

Each stands for a line without its layout: positive if the line was added, negative if removed.
A line that only moved counts as neither.
"""

from collections.abc import Iterable
from zlib import crc32

from agentgit.anchors.line_hashes import without_layout
from agentgit.git.offline_history import PatchHunk

_SHORTEST_LINE = 4  # `}` and `end` say nothing

LineChanges = set[int]


def line_numbers(lines: Iterable[bytes]) -> set[int]:
    """The positive number for each line that says something."""
    return {
        crc32(dense) + 1 for dense in map(without_layout, lines) if len(dense) >= _SHORTEST_LINE
    }


def line_changes(hunks: list[PatchHunk]) -> LineChanges:
    added = line_numbers(line for hunk in hunks for line in hunk.added)
    removed = line_numbers(line for hunk in hunks for line in hunk.removed)
    return (added - removed) | opposite(removed - added)


def opposite(changes: Iterable[int]) -> LineChanges:
    return {-number for number in changes}
