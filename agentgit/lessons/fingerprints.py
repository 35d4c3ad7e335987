"""Taking the fingerprints of an attempt's code, and the sample of them that its record carries."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from agentgit.anchors.line_hashes import distinctive_keys
from agentgit.lessons.matching import THRESHOLD, line_hashes
from agentgit.lessons.token_shapes import shapes_of
from agentgit.model.fingerprint import MAX_PER_DEAD_END, Fingerprint, Hashes
from agentgit.model.ids import RepoPath, printable

MAX_HUNK_LINES = 80  # a longer one is cut up, so that a copy of a part is recognised
FEWEST_LINES_FOR_ANY_FILE = 4
_DATA_ENDINGS = (".json", ".jsonc", ".json5")
_FEWEST_SHAPES = 15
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


class _Pair(NamedTuple):
    full: Fingerprint
    sample: Fingerprint


def take_fingerprints(hunks: Sequence[Hunk]) -> Taken:
    found: list[_Pair | None] = []
    # A manifest that comes with code is mostly boilerplate, which the next package has too.
    code = [hunk for hunk in hunks if not hunk.path.lower().endswith(_DATA_ENDINGS)]
    for path, all_lines in code or hunks:
        for lines in _parts(all_lines):
            part = Hunk(path, lines)
            found.append(_of_code(part, _FEWEST_SHAPES) or _of_a_list(part))
            if len(blocks := _blocks(lines)) > 1:
                found += [_of_code(Hunk(path, each), _FEWEST_SHAPES_OF_A_BLOCK) for each in blocks]
    pairs = [pair for pair in dict.fromkeys(found) if pair] or _of_a_small_attempt(hunks)
    pairs.sort(key=lambda pair: -len(pair.full.shapes))
    return Taken(
        [pair.full for pair in pairs[:MAX_PER_DEAD_END]],
        [pair.sample for pair in pairs[:_SAMPLED_FINGERPRINTS]],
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


def _of_code(hunk: Hunk, fewest_shapes: int) -> _Pair | None:
    """None if the code is too short, or too plain, to tell from other code."""
    shapes = shapes_of(hunk.path, hunk.lines)
    words = (shapes.names | shapes.literals) - shapes.assigned
    if len(words) < _ENOUGH_WORDS:
        words |= shapes.variables - shapes.assigned
    is_short = len(shapes.code) < _FEW_SHAPES
    if len(shapes.code) >= fewest_shapes and (len(words) >= _FEWEST_WORDS or not is_short):
        full = Fingerprint(frozenset(shapes.code), frozenset(words), is_short=is_short)
    elif len(shapes.prose) >= fewest_shapes:
        full = Fingerprint(frozenset(shapes.prose))
    else:
        return None
    # The lowest hashes are a fair sample. No literal is among them.
    names = full.words & (shapes.names | shapes.variables)
    if full.is_short and len(names) < THRESHOLD * len(full.words):
        # Only its literals tell it from its like, as with many a short test.
        return _Pair(full, _of_lines(hunk.path, hunk.lines).sample)
    count = min(max(len(full.shapes) // 3, _SAMPLED_SHAPES[0]), _SAMPLED_SHAPES[-1])
    sampled = _lowest(full.shapes, count)
    return _Pair(full, full._replace(shapes=sampled, words=_lowest(names, _SAMPLED_WORDS)))


def _of_a_list(hunk: Hunk) -> _Pair | None:
    """Lines that are all built alike, such as constants, have few shapes. They count as lines."""
    code = _code_lines(hunk)
    is_telling = len(distinctive_keys(code)) >= FEWEST_LINES_FOR_ANY_FILE
    return _of_lines(hunk.path, code) if is_telling else None


def _of_a_small_attempt(hunks: Sequence[Hunk]) -> list[_Pair]:
    by_path: dict[RepoPath, list[bytes]] = {}
    for hunk in hunks:
        by_path.setdefault(hunk.path, []).extend(_code_lines(hunk))
    return [_of_lines(path, lines) for path, lines in by_path.items() if distinctive_keys(lines)]


def _of_lines(path: RepoPath, lines: Sequence[bytes]) -> _Pair:
    """A line or two prove nothing elsewhere, so they count only in their own file."""
    in_any_file = len(distinctive_keys(list(lines))) >= FEWEST_LINES_FOR_ANY_FILE
    full = Fingerprint(lines=line_hashes(lines), only_in="" if in_any_file else printable(path))
    return _Pair(full, full._replace(lines=_lowest(full.lines, _SAMPLED_LINES)))


def _code_lines(hunk: Hunk) -> list[bytes]:
    return [line for line in hunk.lines if shapes_of(hunk.path, [line]).words]


def _lowest(hashes: Hashes, count: int) -> Hashes:
    return frozenset(sorted(hashes)[:count])
