"""Reads pasted output as its reader would: without colour codes, and with escapes decoded."""

import re
from bisect import bisect_right

_ESCAPE = (
    r"(?m)^(?:[^\\%\x1b^\n]*+(?:\n|\Z))++"  # lines with nothing to decode
    r"|(?:\x1b|\^\[|\\{1,4}(?:e|0?33|x1[bB]|u001[bB]))(?:\[[0-9;:]{0,40}[A-Za-z]|\(B)"
    r"|(?:%(?:25){0,2}|\\{1,4}(?:x|u00))(?P<hex>[0-7][0-9A-Fa-f])"
    r"|\\{1,4}(?P<letter>[nrt\"'/])"
)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}


class Unescaped:
    """The lines of a text that hold escapes, decoded, and the way back to the original."""

    def __init__(self, original: str) -> None:
        # Where each piece starts: in `text`, and in the original.
        self._starts = [0]
        self._original_starts = [0]
        pieces = []
        for match in re.finditer(_ESCAPE, original):
            plain = original[self._original_starts[-1] : match.start()]
            decoded = _decoded(match)
            pieces += [plain, decoded]
            escape_start = self._starts[-1] + len(plain)
            self._starts += [escape_start, escape_start + len(decoded)]
            self._original_starts += match.span()
        self.text = "".join(pieces) + original[self._original_starts[-1] :]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the original."""
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def _source_of(self, position: int) -> tuple[int, int]:
        piece = bisect_right(self._starts, position) - 1
        if piece % 2:  # plain pieces and escapes take turns
            return self._original_starts[piece], self._original_starts[piece + 1]
        start = self._original_starts[piece] + position - self._starts[piece]
        return start, start + 1


def _decoded(match: re.Match[str]) -> str:
    if match["hex"]:
        return chr(int(match["hex"], 16))
    letter = match["letter"] or ""
    return _LETTERS.get(letter, letter)
