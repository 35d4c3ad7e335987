"""Counting tokens with no tokenizer. Models differ, so the count errs on the high side."""

from __future__ import annotations

import re
from functools import lru_cache

_PIECE = r"[A-Z]?[a-z]+| +|."
_LONGEST_WORD = 12


def tokens(text: str) -> int:
    return sum(_of_line(line) + 1 for line in text.split("\n")) if text else 0


def _of_line(line: str) -> int:
    return max(sum(map(_of_piece, re.findall(_PIECE, line))), (len(line) + 3) // 4)


@lru_cache(maxsize=4096)
def _of_piece(piece: str) -> int:
    if not piece.isascii():
        return len(piece.encode(errors="replace"))
    if piece[0] == " ":
        return len(piece) - 1
    vowels = sum(map(piece.lower().count, "aeiouy"))
    if len(piece) <= min(_LONGEST_WORD, 4 * vowels):
        return 1 + len(piece) // 6
    return (2 * len(piece) + 2) // 3  # no word, so a tokenizer takes it in scraps


def clipped(text: str, most: int) -> str:
    """`text` on one line, cut to about `most` tokens."""
    line = " ".join(text[: 8 * max(most, 0) + 8].split())
    while (count := _of_line(line)) > most and line:
        line = line[: min(len(line) - 1, len(line) * max(most, 0) // count)].rstrip()
    return line if line == " ".join(text[: 16 * max(most, 0) + 16].split()) else line + "..."
