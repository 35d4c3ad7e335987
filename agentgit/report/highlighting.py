"""Highlights source code with Pygments, a line at a time."""

from functools import cache

import pygments
from pygments.lexers import get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from agentgit.report.markup import Html, render, tag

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
    plain = [render(line) for line in lines]
    text = "\n".join(lines) + "\n"
    if len(text) > _MAX_TEXT or any(len(line) > _MAX_LINE for line in lines):
        return plain
    try:
        tokens = list(get_lexer_for_filename(path, stripnl=False).get_tokens(text))
    except ClassNotFound:
        return plain
    if "".join(value for _, value in tokens) != text:  # a lexer may rewrite a lone CR
        return plain
    rows: list[list[str]] = [[]]
    for token_type, value in tokens:
        css_class = _class_of(token_type)
        for number, piece in enumerate(value.split("\n")):
            if number:
                rows.append([])
            if piece:
                rows[-1].append(tag(f"span.{css_class}", piece) if css_class else piece)
    return [render(row) for row in rows[:-1]]


@cache
def _class_of(token_type: tuple[str, ...]) -> str:
    for parent_type, css_class in _CLASSES:
        if token_type[: len(parent_type)] == parent_type:
            return css_class
    return ""
