"""Which lines differ between two sequences, in this process."""

from collections import Counter
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from itertools import compress, pairwise
from operator import ne
from typing import NamedTuple

# Below this many line pairs difflib is done before pygit2 has been imported.
_SMALL = 40_000


class ChangedRange(NamedTuple):
    """A run of the old lines, and the run of new ones in its place. Both count from 0."""

    old: range
    new: range

    def shifted(self, old_by: int, new_by: int) -> "ChangedRange":
        old = range(self.old.start + old_by, self.old.stop + old_by)
        new = range(self.new.start + new_by, self.new.stop + new_by)
        return ChangedRange(old, new)


def changed_ranges(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[ChangedRange]:
    """The changes that lead from `old` to `new`, in order."""
    shorter = min(len(old), len(new))
    head = next(compress(range(shorter), map(ne, old, new)), shorter)
    differ_from_end = map(ne, reversed(old), reversed(new))
    tail = next(compress(range(shorter - head), differ_from_end), shorter - head)
    old = old[head : len(old) - tail]
    new = new[head : len(new) - tail]
    if not old and not new:
        return []
    if set(old).isdisjoint(new):
        changes = [ChangedRange(range(len(old)), range(len(new)))]
    elif len(old) * len(new) <= _SMALL:
        changes = _by_difflib(old, new)
    else:
        changes = _between_unique_lines(old, new) or _by_libgit2(old, new)
    return [change.shifted(head, head) for change in changes]


def prepare_for_large_diffs() -> None:
    """Load libgit2 now, for a server that would otherwise stall on it in some later request."""
    _by_libgit2("a", "b")


def _by_difflib(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[ChangedRange]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        ChangedRange(range(old_start, old_stop), range(new_start, new_stop))
        for operation, old_start, old_stop, new_start, new_stop in steps
        if operation != "equal"
    ]


def _between_unique_lines(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[ChangedRange]:
    """Edits far apart in a file, split at the lines that each side has once. Empty if any moved."""
    in_old = _unique_positions(old)
    in_new = _unique_positions(new)
    pairs = [(position, in_new[line]) for line, position in in_old.items() if line in in_new]
    new_positions = [position for _, position in pairs]
    if 4 * len(pairs) < min(len(old), len(new)) or new_positions != sorted(new_positions):
        return []
    changes = []
    bounds = [(-1, -1), *pairs, (len(old), len(new))]
    for (old_above, new_above), (old_below, new_below) in pairwise(bounds):
        if old_below == old_above + 1 and new_below == new_above + 1:
            continue
        old_part = old[old_above + 1 : old_below]
        new_part = new[new_above + 1 : new_below]
        if old_part != new_part:
            for change in changed_ranges(old_part, new_part):
                changes.append(change.shifted(old_above + 1, new_above + 1))
    return changes


def _unique_positions(lines: Sequence[Hashable]) -> dict[Hashable, int]:
    counts = Counter(lines)
    return {line: position for position, line in enumerate(lines) if counts[line] == 1}


def _by_libgit2(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[ChangedRange]:
    # Imported late: it takes longer to load than nearly any diff takes without it.
    import pygit2

    numbers: dict[Hashable, int] = {}

    def as_text(lines: Sequence[Hashable]) -> bytes:
        return b"".join(b"%d\n" % numbers.setdefault(line, len(numbers)) for line in lines)

    patch = pygit2.Patch.create_from(as_text(old), as_text(new), context_lines=0)
    return [
        ChangedRange(_span(hunk.old_start, hunk.old_lines), _span(hunk.new_start, hunk.new_lines))
        for hunk in patch.hunks
    ]


def _span(number: int, count: int) -> range:
    """One side of a hunk. An empty side is numbered by the line before it."""
    start = number - 1 if count else number
    return range(start, start + count)
