"""Which lines differ between two sequences, in this process."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence

# Below this many line pairs difflib is done before pygit2 has been imported.
_SMALL = 40_000


def changed_ranges(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[range, range]]:
    """Each run of `old` that was replaced, with the run of `new` in its place. Zero-based."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[-1 - n] != new[-1 - n]), most - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if set(old).isdisjoint(new):
        spans = [(0, len(old), 0, len(new))] if old or new else []
    elif len(old) * len(new) <= _SMALL:
        from difflib import SequenceMatcher

        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        spans = [step[1:] for step in steps if step[0] != "equal"]
    else:
        spans = _spans_between_landmarks(old, new) or _libgit2_spans(old, new)
    return [(range(head + a, head + b), range(head + c, head + d)) for a, b, c, d in spans]


def _spans_between_landmarks(
    old: Sequence[Hashable], new: Sequence[Hashable]
) -> list[tuple[int, int, int, int]]:
    """Edits far apart in a file, split at the lines that each side has once. Empty if any moved."""
    places_before, places_after = _single_places(old), _single_places(new)
    marks = [(n, places_after[line]) for line, n in places_before.items() if line in places_after]
    if 4 * len(marks) < min(len(old), len(new)) or any(a[1] > b[1] for a, b in pairwise(marks)):
        return []
    return [
        (was + 1 + a.start, was + 1 + a.stop, now + 1 + b.start, now + 1 + b.stop)
        for (was, now), (old_end, new_end) in pairwise([(-1, -1), *marks, (len(old), len(new))])
        if (before := old[was + 1 : old_end]) != (after := new[now + 1 : new_end])
        for a, b in changed_ranges(before, after)
    ]


def _single_places(lines: Sequence[Hashable]) -> dict[Hashable, int]:
    counts = Counter(lines)
    return {line: place for place, line in enumerate(lines) if counts[line] == 1}


def _libgit2_spans(
    old: Sequence[Hashable], new: Sequence[Hashable]
) -> list[tuple[int, int, int, int]]:
    import pygit2

    numbers: dict[Hashable, int] = {}
    before, after = (
        b"".join(b"%d\n" % numbers.setdefault(line, len(numbers)) for line in side)
        for side in (old, new)
    )
    spans = []
    for hunk in pygit2.Patch.create_from(before, after, context_lines=0).hunks:
        # An empty side is numbered by the line before it.
        was = hunk.old_start - bool(hunk.old_lines)
        now = hunk.new_start - bool(hunk.new_lines)
        spans.append((was, was + hunk.old_lines, now, now + hunk.new_lines))
    return spans
