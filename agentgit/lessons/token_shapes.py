"""Hashing code so that a copy hashes alike, whatever its layout, comments and variable names.

Each line is read by itself, so a hunk hashes as it does inside its file, and an edit is hashed
without the rest of the file. These rules are part of the stored format.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

RUN_LENGTH = 8  # tokens in one shape
MAX_LINE_BYTES = 1000  # a longer line is minified code or data

_TOKEN = rb"""\w+|"{3}|'{3}|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`|->|::|\S"""
_HASH_COMMENT = rb"\#.*"
_SLASH_COMMENT = rb"//.*|/\*.*?(?:\*/|$)|^\s*\*(?:\s.*|/|$)"
_EITHER_COMMENT = rb"(?<!\S)(?:\#|--)(?:\s.*|$)|(?<!\S)//.*|/\*\s.*?(?:\*/|$)|^\s*\*(?:\s.*|/|$)"
_WITH_HASH_COMMENTS = "py pyi pyw pyx bzl star rb sh bash zsh pl r jl ex exs toml yaml yml mk cmake"
_WITH_SLASH_COMMENTS = (
    "js jsx mjs cjs ts tsx mts cts c h cc cpp cxx hh hpp m mm cs java kt kts scala go rs swift "
    "zig proto jsonc php dart groovy gradle css scss less"
)
_KEYWORDS = frozenset(
    b"""and as assert async await break case catch class const continue def default defer del do
    elif else enum except export extends false False finally fn for from func function go goto if
    impl import in instanceof interface is lambda let loop match mut new nil None not null NULL of
    or pass private pub public raise range return self sizeof static struct super switch this throw
    true True try typeof undefined var void while with yield""".split()
)
_DEFINING = (b"def", b"class", b"function", b"func", b"fn")
_BEFORE_A_MEMBER = (b".", b"->", b"::")
_LAYOUT = frozenset((b",", b";", b"\\", b'"""', b"'''"))  # formatters add and drop these
_QUOTES = b"\"'`"
_LITERAL = b"$"
_PROSE_WORDS = 4  # so many plain words in a row are no statement
_SHORTEST_WORD = 3


class Shapes(NamedTuple):
    """The hashes of some lines."""

    code: set[int]  # of each run of tokens
    prose: set[int]  # of each run of words in docstrings and the like
    names: set[int]  # of members, called functions, types and constants
    variables: set[int]  # of the other names
    assigned: set[int]  # of the names that these lines define, which a copy is free to change
    literals: set[int]  # of numbers, and of the words in strings

    @property
    def words(self) -> set[int]:
        return self.names | self.variables | self.literals


def shapes_of(path: str, lines: Iterable[bytes]) -> Shapes:
    """`path` only tells how comments are written."""
    shapes = Shapes(set(), set(), set(), set(), set(), set())
    pattern = _token_pattern(path.rpartition(".")[2].lower())
    code: list[bytes] = []
    prose: list[bytes] = []
    for line in lines:
        if len(line) > MAX_LINE_BYTES:
            continue
        tokens = [token for token in pattern.findall(line) if token]
        if _is_prose(tokens):
            prose += filter(bytes.isalnum, tokens)
        else:
            code += tokens
    masked, is_variable = _masked([token for token in code if token not in _LAYOUT], shapes)
    shapes.code.update(_hashed_runs(masked, is_variable))
    shapes.prose.update(_hashed_runs(prose, [False] * len(prose)))
    return shapes


@cache
def _token_pattern(extension: str) -> re.Pattern[bytes]:
    """Its one group is a token, and is empty for a comment."""
    comment = _EITHER_COMMENT
    if extension in _WITH_HASH_COMMENTS.split():
        comment = _HASH_COMMENT
    elif extension in _WITH_SLASH_COMMENTS.split():
        comment = _SLASH_COMMENT
    return re.compile(b"%b|(%b)" % (comment, _TOKEN))


def _is_prose(tokens: list[bytes]) -> bool:
    """Whether a line is a sentence. Declarations can hold many words too, but end otherwise."""
    if len(tokens) < _PROSE_WORDS or tokens[-1] in (b";", b"{", b"("):
        return False
    in_a_row = 0
    for token in tokens:
        if not token.isalpha():
            in_a_row = 0
        elif token not in _KEYWORDS:
            in_a_row += 1
            if in_a_row == _PROSE_WORDS:
                return True
    return False


def _masked(tokens: list[bytes], shapes: Shapes) -> tuple[list[bytes], list[bool]]:
    """The tokens with literals masked, and which are variables. It adds their words to `shapes`."""
    masked = []
    is_variable = []
    previous = b""
    for token, following in pairwise([*tokens, b""]):
        may_be_renamed = False
        if token[0] in _QUOTES and len(token) > 1:
            words = re.findall(rb"\w+", token)
            shapes.literals.update(crc32(word) for word in words if len(word) >= _SHORTEST_WORD)
            token = _LITERAL
        elif token[:1].isdigit():
            shapes.literals.add(crc32(token))
            token = _LITERAL
        elif (token[:1].isalpha() or token[:1] == b"_") and token not in _KEYWORDS:
            is_member = previous in _BEFORE_A_MEMBER
            is_defined = previous in _DEFINING
            may_be_renamed = not is_member and (is_defined or following != b"(")
            is_plain = may_be_renamed and not token[:1].isupper()
            (shapes.variables if is_plain else shapes.names).add(crc32(token))
            if is_defined or (may_be_renamed and following == b"="):
                shapes.assigned.add(crc32(token))
        masked.append(token)
        is_variable.append(may_be_renamed)
        previous = token
    return masked, is_variable


def _hashed_runs(tokens: list[bytes], is_variable: list[bool]) -> Iterator[int]:
    """In a run, a variable is only "the same as the one so many tokens back", or else "new"."""
    # As a token enters the run it takes the distance to its last use. When that use leaves the
    # run, the token becomes new again. So each step changes two tokens at most.
    run = list(tokens)
    last_use: dict[bytes, int] = {}
    next_use: dict[int, int] = {}
    for position, token in enumerate(tokens):
        if is_variable[position]:
            distance = position - last_use.get(token, -RUN_LENGTH)
            last_use[token] = position
            run[position] = b"0"
            if distance < RUN_LENGTH:
                run[position] = b"%d" % distance
                next_use[position - distance] = position
        start = position + 1 - RUN_LENGTH
        if start >= 0:
            yield crc32(b" ".join(run[start : position + 1]))
            if start in next_use:
                run[next_use.pop(start)] = b"0"
