"""Just enough syntax to tell, a line at a time, what is code and what is a string or a comment.

Unlike the rules in `anchors/`, these are no part of the stored format, and may be improved.
"""

import re
from functools import cached_property
from typing import NamedTuple

STRING = "string"
COMMENT = "comment"

# How a language marks its blocks.
BY_BRACES = "braces"
BY_INDENT = "indent"
BY_WORDS = "words"  # such as `fi` or `end`; indentation shows them, but is only layout
NO_BLOCKS = "none"


class Delimiters(NamedTuple):
    """A kind of string or comment that can run over several lines."""

    kind: str
    opener: bytes  # a pattern; it may have one group, for a tag that the closer repeats
    closer: bytes  # a pattern for the rest of the literal, with `%s` in place of that tag


class OpenLiteral(NamedTuple):
    """A string or comment that has been opened, and not yet closed."""

    kind: str
    closer: bytes
    line: int  # the id of the line that opened it


class Syntax:
    """One family of languages. `one_line` has the patterns of its other strings and comments."""

    def __init__(
        self,
        blocks: str,
        one_line: tuple[bytes, ...] = (),
        multi_line: tuple[Delimiters, ...] = (),
        brackets_join_lines: bool = False,
        has_preprocessor: bool = False,
    ) -> None:
        self.blocks = blocks
        self.brackets_join_lines = brackets_join_lines
        self.has_preprocessor = has_preprocessor
        self._one_line = one_line
        self._multi_line = multi_line

    def code_of(
        self, text: bytes, line: int, literal: OpenLiteral | None
    ) -> tuple[bytes, OpenLiteral | None]:
        """A line without its strings and comments, and the literal that it leaves open.

        `literal` is the one that was open at its start. A quote mark stands for each string.
        """
        code = b""
        position = 0
        while True:
            if literal:
                closed = re.compile(literal.closer).match(text, position)
                if not closed:
                    return code, literal
                position = closed.end()
            found = self._literal_start.search(text, position)
            if not found:
                return code + text[position:], None
            code += text[position : found.start()]
            position = found.end()
            literal = self._opened_by(found, line) if found["opener"] else None
            if found[0][:1] in b"\"'`":
                code += b'"'

    def _opened_by(self, found: re.Match[bytes], line: int) -> OpenLiteral | None:
        for kind, opener, closer in self._multi_line:
            if opened := re.compile(opener).match(found.string, found.start()):
                tags = tuple(map(re.escape, opened.groups()))
                return OpenLiteral(kind, closer % tags, line)
        return None

    @cached_property
    def _literal_start(self) -> re.Pattern[bytes]:
        openers = b"|".join(delimiters.opener for delimiters in self._multi_line) or b"(?!)"
        return re.compile(b"|".join([b"(?P<opener>%s)" % openers, *self._one_line]))


_DOUBLE = rb'"(?:[^"\\]|\\.)*+"'
_SINGLE = rb"'(?:[^'\\]|\\.)*+'"
_CHARACTER = rb"'(?:[^'\\]|\\.[^']{0,8})'"
_REGEX = rb"/(?:(?<=[(=,:]/)|(?<=[(=,:] /))(?![/*])(?:[^/\\]|\\.)++/"
_HASH = rb"#.*"
_SLASHES = rb"//.*"
_DASHES = rb"--.*"

_WITH_ESCAPES = rb"(?:[^\\]|\\.)*?"
_TRIPLE_DOUBLE = Delimiters(STRING, b'"""', _WITH_ESCAPES + b'"""')
_TRIPLE_SINGLE = Delimiters(STRING, b"'''", _WITH_ESCAPES + b"'''")
_TRIPLES = (_TRIPLE_DOUBLE, _TRIPLE_SINGLE)
_TEMPLATE = Delimiters(STRING, b"`", _WITH_ESCAPES + b"`")
_GO_RAW = Delimiters(STRING, b"`", b".*?`")
_CPP_RAW = Delimiters(STRING, rb'\bR"(\w{0,16})\(', rb'.*?\)%s"')
_CSHARP_VERBATIM = Delimiters(STRING, b'@"', b'(?:[^"]|"")*+"')
_RUST_RAW = Delimiters(STRING, rb'\bb?r(#*)"', b'.*?"%s')
_RUST_STRING = Delimiters(STRING, b'"', _WITH_ESCAPES + b'"')
_HEREDOC = Delimiters(STRING, rb"""(?<!<)<<[-~]? ?['"\\]?([A-Z_]\w+)['"]?""", rb"^\s*%s\b")
_PHP_HEREDOC = Delimiters(STRING, rb"""<<< ?['"]?(\w+)['"]?""", rb"^\s*%s\b")
_LUA_STRING = Delimiters(STRING, rb"\[(=*)\[", rb".*?\]%s\]")
_SLASH_STAR = Delimiters(COMMENT, rb"/\*", rb".*?\*/")
_MARKUP_COMMENT = Delimiters(COMMENT, b"<!--", b".*?-->")
_RUBY_COMMENT = Delimiters(COMMENT, rb"^=begin\b", rb"^=end\b.*")
_LUA_COMMENT = Delimiters(COMMENT, rb"--\[(=*)\[", rb".*?\]%s\]")
_HASKELL_COMMENT = Delimiters(COMMENT, rb"\{-", rb".*?-\}")

_LIKE_C = (_DOUBLE, _CHARACTER, _SLASHES)
_LIKE_SCRIPT = (_DOUBLE, _SINGLE, _SLASHES)
_LIKE_SHELL = (_DOUBLE, _SINGLE, _HASH)

_SYNTAX_BY_EXTENSIONS = {
    "py pyi pyw pyx bzl star": Syntax(BY_INDENT, _LIKE_SHELL, _TRIPLES, brackets_join_lines=True),
    "yaml yml mk makefile sass pug": Syntax(BY_INDENT, _LIKE_SHELL),
    "nim coffee": Syntax(BY_INDENT, _LIKE_SHELL, (_TRIPLE_DOUBLE,)),
    "fs": Syntax(BY_INDENT, _LIKE_C, (_TRIPLE_DOUBLE,)),
    "hs elm": Syntax(BY_INDENT, (_DOUBLE, _DASHES), (_HASKELL_COMMENT,)),
    "js jsx mjs cjs ts tsx mts cts": Syntax(
        BY_BRACES, (*_LIKE_SCRIPT, _REGEX), (_SLASH_STAR, _TEMPLATE)
    ),
    "c h cc cpp cxx hh hpp m mm": Syntax(
        BY_BRACES, _LIKE_C, (_SLASH_STAR, _CPP_RAW), has_preprocessor=True
    ),
    "cs": Syntax(
        BY_BRACES, _LIKE_C, (_SLASH_STAR, _TRIPLE_DOUBLE, _CSHARP_VERBATIM), has_preprocessor=True
    ),
    "java kt kts scala swift zig proto json jsonc": Syntax(
        BY_BRACES, _LIKE_C, (_SLASH_STAR, _TRIPLE_DOUBLE)
    ),
    "go": Syntax(BY_BRACES, _LIKE_C, (_SLASH_STAR, _GO_RAW)),
    "rs": Syntax(BY_BRACES, _LIKE_C, (_SLASH_STAR, _RUST_RAW, _RUST_STRING)),
    "php": Syntax(BY_BRACES, _LIKE_SCRIPT, (_SLASH_STAR, _PHP_HEREDOC)),
    "dart groovy gradle": Syntax(BY_BRACES, _LIKE_SCRIPT, (_SLASH_STAR, *_TRIPLES)),
    "css scss less": Syntax(BY_BRACES, (_DOUBLE, _SINGLE), (_SLASH_STAR,)),
    "tf": Syntax(BY_BRACES, (_DOUBLE, _HASH, _SLASHES), (_SLASH_STAR, _HEREDOC)),
    "r": Syntax(BY_BRACES, _LIKE_SHELL),
    "sh bash zsh": Syntax(BY_WORDS, _LIKE_SHELL, (_HEREDOC,)),
    "rb": Syntax(BY_WORDS, _LIKE_SHELL, (_RUBY_COMMENT, _HEREDOC)),
    "jl ex exs": Syntax(BY_WORDS, (_DOUBLE, _HASH), (_TRIPLE_DOUBLE,)),
    "lua": Syntax(BY_WORDS, (_DOUBLE, _SINGLE, _DASHES), (_LUA_COMMENT, _LUA_STRING)),
    "toml": Syntax(NO_BLOCKS, _LIKE_SHELL, _TRIPLES),
    "sql": Syntax(NO_BLOCKS, (_SINGLE, _DASHES), (_SLASH_STAR,)),
    "html htm xml svg vue svelte": Syntax(NO_BLOCKS, (), (_MARKUP_COMMENT,)),
    "md markdown": Syntax(NO_BLOCKS, (b"`[^`]+`",), (_MARKUP_COMMENT,)),
}


def syntax_of(path: str) -> Syntax | None:
    """The syntax that a file's name suggests; None for an unknown language."""
    extension = path.rpartition("/")[2].rpartition(".")[2].lower()
    for extensions, syntax in _SYNTAX_BY_EXTENSIONS.items():
        if extension in extensions.split():
            return syntax
    return None
