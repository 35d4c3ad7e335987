"""Taking the fingerprints of an attempt's code, and the sample of them that its record carries."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from agentgit.anchors.line_hashes import distinctive_keys
from agentgit.lessons.matching import THRESHOLD, line_hashes
from agentgit.lessons.token_shapes import Shapes, shapes_of
from agentgit.model.fingerprint import MAX_PER_DEAD_END, Fingerprint, Hashes
from agentgit.model.ids import RepoPath, printable

MAX_HUNK_LINES = 80  # a longer one is cut up, so that a copy of a part is recognised
_FEWEST_SHAPES = 12
_FEW_SHAPES = 32
_FEWEST_SHAPES_OF_A_BLOCK = 40  # for a part of a hunk to count by itself
_FEWEST_WORDS = 3
_ENOUGH_WORDS = 8
_SAMPLED_FINGERPRINTS = 6
_SAMPLED_SHAPES = range(8, 25)  # a third of them, within these bounds
_SAMPLED_WORDS = 12
_SAMPLED_LINES = 12


class Hunk(NamedTuple):
    """Lines that an attempt added in one place, without their endings."""

    path: RepoPath
    lines: Sequence[bytes]


class Taken(NamedTuple):
    """The fingerprints of one attempt, with those of its largest hunks first."""

    full: list[Fingerprint]  # enough to unwind into code, so it stays on the machine
    sample: list[Fingerprint]


def take_fingerprints(hunks: Sequence[Hunk]) -> Taken:
    pairs = []
    for hunk in hunks:
        for lines in _parts(hunk.lines):
            pairs += _with_sample(Hunk(hunk.path, lines), _FEWEST_SHAPES)
            if len(blocks := _blocks(lines)) > 1:
                for block in blocks:
                    pairs += _with_sample(Hunk(hunk.path, block), _FEWEST_SHAPES_OF_A_BLOCK)
    if not pairs:
        return _of_a_small_attempt(hunks)
    by_size = sorted(dict.fromkeys(pairs), key=lambda pair: -len(pair[0].shapes))
    return Taken(
        [full for full, _ in by_size[:MAX_PER_DEAD_END]],
        [sample for _, sample in by_size[:_SAMPLED_FINGERPRINTS]],
    )


def _parts(lines: Sequence[bytes]) -> Iterator[Sequence[bytes]]:
    count = -(-len(lines) // MAX_HUNK_LINES)
    for number in range(count):
        yield lines[len(lines) * number // count : len(lines) * (number + 1) // count]


def _blocks(lines: Sequence[bytes]) -> list[Sequence[bytes]]:
    """Its functions, or paragraphs: each starts after a blank line, at the outermost indent."""
    indents = {n: len(line) - len(line.lstrip()) for n, line in enumerate(lines) if line.strip()}
    outermost = min(indents.values(), default=0)
    starts = [n for n, indent in indents.items() if indent == outermost and n - 1 not in indents]
    return [lines[start:stop] for start, stop in pairwise([*starts, len(lines)])]


def _with_sample(hunk: Hunk, fewest_shapes: int) -> Iterator[tuple[Fingerprint, Fingerprint]]:
    shapes = shapes_of(hunk.path, hunk.lines)
    full = _fingerprint(shapes)
    if full and len(full.shapes) >= fewest_shapes:
        yield full, _sample(hunk, full, shapes)


def _fingerprint(shapes: Shapes) -> Fingerprint | None:
    """None if the code is too short, or too plain, to tell from other code."""
    words = (shapes.names | shapes.literals) - shapes.assigned
    if len(words) < _ENOUGH_WORDS:
        words |= shapes.variables - shapes.assigned
    if len(shapes.code) >= _FEWEST_SHAPES and (
        len(words) >= _FEWEST_WORDS or len(shapes.code) >= _FEW_SHAPES
    ):
        return Fingerprint(frozenset(shapes.code), frozenset(words))
    if len(shapes.prose) >= _FEWEST_SHAPES:
        return Fingerprint(frozenset(shapes.prose))
    return None


def _sample(hunk: Hunk, full: Fingerprint, shapes: Shapes) -> Fingerprint:
    """The lowest hashes are a fair sample, alike in every clone. No literal is among them."""
    count = min(max(len(full.shapes) // 3, _SAMPLED_SHAPES[0]), _SAMPLED_SHAPES[-1])
    names = full.words & (shapes.names | shapes.variables)
    if len(full.shapes) < _FEW_SHAPES and len(names) < THRESHOLD * len(full.words):
        # Only its literals tell it from its like, as with many a short test.
        return Fingerprint(lines=_lowest(line_hashes(hunk.lines), _SAMPLED_LINES))
    return Fingerprint(_lowest(full.shapes, count), _lowest(names, _SAMPLED_WORDS))


def _of_a_small_attempt(hunks: Sequence[Hunk]) -> Taken:
    """A line or two prove nothing elsewhere, so they count only word for word, in their file."""
    by_path: dict[RepoPath, list[bytes]] = {}
    for hunk in hunks:
        by_path.setdefault(hunk.path, []).extend(hunk.lines)
    full = [
        Fingerprint(lines=line_hashes(lines), only_in=printable(path))
        for path, lines in list(by_path.items())[:_SAMPLED_FINGERPRINTS]
        if distinctive_keys(lines) and shapes_of(path, lines).words
    ]
    return Taken(full, [each._replace(lines=_lowest(each.lines, _SAMPLED_LINES)) for each in full])


def _lowest(hashes: Hashes, count: int) -> Hashes:
    return frozenset(sorted(hashes)[:count])
