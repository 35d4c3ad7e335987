"""Counting tokens with no tokenizer. Models differ, so the count errs on the high side."""

import re
from functools import lru_cache

_PIECE = r"[A-Z]?[a-z]+| +|."  # a word, a run of spaces, or any one character
_LONGEST_WORD = 12


def tokens(text: str) -> int:
    """About how many tokens `text` takes, with one for the end of each line."""
    return sum(_line_tokens(line) + 1 for line in text.split("\n")) if text else 0


def _line_tokens(line: str) -> int:
    by_pieces = sum(map(_piece_tokens, re.findall(_PIECE, line)))
    by_length = (len(line) + 3) // 4
    return max(by_pieces, by_length)


@lru_cache(maxsize=4096)
def _piece_tokens(piece: str) -> int:
    if not piece.isascii():
        return len(piece.encode(errors="replace"))
    if piece[0] == " ":
        return len(piece) - 1
    vowels = sum(map(piece.lower().count, "aeiouy"))
    if len(piece) <= min(_LONGEST_WORD, 4 * vowels):
        return 1 + len(piece) // 6
    return (2 * len(piece) + 2) // 3  # it is no word, so a tokenizer splits it finely


def clipped(text: str, most: int) -> str:
    """`text` on one line, cut to about `most` tokens."""
    budget = max(most, 0)
    enough = 8 * budget + 8  # characters: more than fit, so a long text is not all counted
    line = " ".join(text[:enough].split())
    while line and (count := _line_tokens(line)) > budget:
        length = min(len(line) - 1, len(line) * budget // count)
        line = line[:length].rstrip()
    is_whole = line == " ".join(text[: 2 * enough].split())
    return line if is_whole else line + "..."
