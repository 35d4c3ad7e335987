"""Highlights source code with Pygments, a line at a time."""

from collections.abc import Sequence
from functools import cache

import pygments
from pygments.lexers import get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from agentgit.report.markup import Html, render

_TokenType = tuple[str, ...]

HIGHLIGHTER = f"Pygments {pygments.__version__}"
# Lexers are regular expressions, and some are slow on very long lines.
_MAX_TEXT = 500_000
_MAX_LINE = 2000
# The class in the style sheet for each type of token and its subtypes. The first that fits wins.
_CLASSES = (
    (Token.Comment, "c"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.String, "s"),
    (Token.Number, "m"),
    (Token.Name.Builtin, "m"),
    (Token.Name.Function, "f"),
    (Token.Name.Class, "f"),
    (Token.Name.Decorator, "f"),
    (Token.Name.Tag, "k"),
    (Token.Generic.Heading, "f"),
    (Token.Generic.Subheading, "f"),
)


def highlighted(path: str, lines: list[str]) -> list[Html]:
    """Returns each line as markup. A file that cannot be lexed comes back plain."""
    tokens = _tokens(path, lines)
    if tokens is None:
        return [render(line) for line in lines]
    marked_up = {token: _marked_up(*token) for token in set(tokens)}  # most come many times
    text = "".join(map(marked_up.__getitem__, tokens))
    return [Html(row) for row in text.split("\n")[:-1]]


def _tokens(path: str, lines: list[str]) -> Sequence[tuple[_TokenType, str]] | None:
    text = "\n".join(lines) + "\n"
    if len(text) > _MAX_TEXT or any(len(line) > _MAX_LINE for line in lines):
        return None
    try:
        tokens = list(get_lexer_for_filename(path, stripnl=False).get_tokens(text))
    except ClassNotFound:
        return None
    is_whole = "".join([value for _, value in tokens]) == text  # a lexer may rewrite a lone CR
    return tokens if is_whole else None


def _marked_up(token_type: _TokenType, value: str) -> str:
    """No element spans a line's end."""
    pieces = map(render, value.split("\n"))
    if css_class := _class_of(token_type):
        return "\n".join(piece and f'<span class="{css_class}">{piece}</span>' for piece in pieces)
    return "\n".join(pieces)


@cache
def _class_of(token_type: _TokenType) -> str:
    for parent_type, css_class in _CLASSES:
        if token_type[: len(parent_type)] == parent_type:
            return css_class
    return ""
