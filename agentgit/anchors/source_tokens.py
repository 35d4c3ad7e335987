"""One version of a file, and what a span of it means once layout is set aside."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate

from agentgit.anchors.formatter_rules import BREAK, respelt_python, without_optional
from agentgit.anchors.languages import PYTHON, SCRIPT, language_of
from agentgit.anchors.line_hashes import digest, line_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_LEXED_BYTES = 512 << 10
_FAR = 2048


class Source:
    """Lines are numbered from 0, and a span is a `range` of them."""

    def __init__(self, path: str, lines: list[bytes]) -> None:
        self.lines = lines
        self.language = language_of(path)
        self._literals: list[re.Match[str]] = []
        self._depths = [0]  # open brackets at the start of the file, and after each literal
        self._steps: dict[int, int] = {}

    @cached_property
    def keys(self) -> list[str]:
        return [line_key(line) for line in self.lines]

    @cached_property
    def text(self) -> str:
        return b"\n".join(self.lines).decode() + "\n"

    @cached_property
    def offsets(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    def text_hash(self, span: range) -> str:
        return digest(b"\n".join(self.lines[span.start : span.stop]))

    def tokens_hash(self, span: range) -> str:
        """Empty for a span too large to be worth lexing; only its exact text then counts."""
        if sum(map(len, self.lines[span.start : span.stop])) > MAX_LEXED_BYTES:
            return ""
        return digest("\0".join(self.tokens(span)).encode())

    def indent(self, line: int) -> int:
        spaced = self.lines[line].expandtabs(8)
        return len(spaced) - len(spaced.lstrip())

    def starts_statement(self, line: int) -> bool:
        dense = self.lines[line].strip()
        if not dense or dense.startswith(b"#"):
            return False
        if self.language is PYTHON and line and self.lines[line - 1].endswith(b"\\"):
            return False
        _, inside_literal, depth = self._state_at(self.offsets[line])
        return not inside_literal and depth <= 0

    def first_statement(self, span: range) -> int | None:
        return next((line for line in span if self.starts_statement(line)), None)

    def outline(self, line: int) -> tuple[list[int], int | None]:
        """The headers of the blocks around a line, innermost first, and the sibling above it."""
        headers: list[int] = []
        sibling, width, above = None, self.indent(line), line
        while width or (sibling is None and not headers):
            if (above := self._no_deeper(above)) < 0:
                break
            if (indent := self.indent(above)) < width:
                headers.append(above)
                width = indent
            elif sibling is None and not headers:
                sibling = above
        return headers, sibling

    def _no_deeper(self, line: int) -> int:
        """The nearest statement above a line that is indented no further; -1 if there is none."""
        if line not in self._steps:
            width, lines = self.indent(line), range(line - 1, -1, -1)
            found = (n for n in lines if self.indent(n) <= width and self.starts_statement(n))
            self._steps[line] = next(found, -1)
        return self._steps[line]

    def tokens(self, span: range) -> list[str]:
        at, end = self.offsets[span.start], self.offsets[span.stop]
        breaks = self._breaks(span)
        self._state_at(end)
        first, _, depth = self._state_at(at)
        tokens: list[str] = []
        returns = (b"return", b"return;")
        ending_in_return = {line for line in span if self.lines[line].strip() in returns}

        def take_code(stop: int) -> None:
            line = bisect_right(self.offsets, at) - 1
            for offset, piece in enumerate(self.text[at:stop].split("\n")):
                if (offset or at == self.offsets[line]) and line + offset in breaks:
                    tokens.append(breaks[line + offset])
                if self.language is PYTHON:
                    piece = piece.removesuffix("\\")
                tokens.extend(re.findall(self.language.atoms, piece))
                if self.language is SCRIPT and line + offset in ending_in_return:
                    tokens.append(BREAK)  # which ends the statement there

        for n in range(first, len(self._literals)):
            literal = self._literals[n]
            if literal.start() >= end:
                break
            if literal.start() >= at:
                take_code(literal.start())
            tokens += self._literal_tokens(literal, max(at, literal.start()), end)
            at = literal.end()
        if at < end:
            take_code(end)
        if self.language is PYTHON:
            tokens = respelt_python(tokens)
        return (
            without_optional(self.language, tokens, depth > 0) if self.language.is_code else tokens
        )

    def _breaks(self, span: range) -> dict[int, str]:
        if not self.language.line_breaks:
            return {}
        starts = [line for line in span if self.starts_statement(line)]
        if not self.language.indentation or not starts:
            return dict.fromkeys(starts, BREAK)
        widths = [self.indent(header) for header in reversed(self.outline(starts[0])[0])]
        outer, breaks = len(widths), {}
        for line in starts:
            while widths and widths[-1] >= self.indent(line):
                widths.pop()
            breaks[line] = f"{BREAK}{len(widths) - outer}"
            widths.append(self.indent(line))
        return breaks

    def _literal_tokens(self, literal: re.Match[str], start: int, end: int) -> list[str]:
        text = self.text[start : min(end, literal.end())]
        if literal["comment"]:
            words = re.sub(r"(?m)^\s*(?:#+|//+|/\*+|\*+(?!/))|\*/$", " ", text).split()
            return [f"#{word}" for word in words]
        if self.language is PYTHON and literal[0].startswith(('"""', "'''")):
            line = bisect_right(self.offsets, literal.start()) - 1
            opening = self.text[self.offsets[line] : literal.start()].strip()
            if opening in ("", "r") and self.starts_statement(line):  # formatters refill docstrings
                return [f"'{word}" for word in text.strip().strip(literal[0][0]).split()]
        if self.language.either_quote and text == literal[0] and text[0] in "'\"":
            quotes = 3 if text.startswith(text[0] * 3) else 1
            return ['"' + re.sub(r"\\(['\"])|(\\.)", r"\1\2", text[quotes:-quotes])]
        return [text]

    def _state_at(self, offset: int) -> tuple[int, bool, int]:
        """The first literal to end after `offset`, whether it spans it, and the open brackets."""
        literals, depths = self._literals, self._depths
        while (not literals or literals[-1].end() <= offset) and (new := next(self._scan, None)):
            depths.append(
                depths[-1] + self._opened(literals[-1].end() if literals else 0, new.start())
            )
            literals.append(new)
        n = bisect_left(literals, offset + 1, key=re.Match.end)
        inside = n < len(literals) and literals[n].start() < offset
        stop = literals[n].start() if inside else offset
        return n, inside, depths[n] + self._opened(literals[n - 1].end() if n else 0, stop)

    @cached_property
    def _scan(self) -> Iterator[re.Match[str]]:
        return re.finditer(self.language.literals, self.text)

    def _opened(self, start: int, stop: int) -> int:
        if not self.language.is_code:
            return 0
        if stop - start > _FAR:  # count from a remembered point, or a file with no literals is slow
            return self._running_depth(stop) - self._running_depth(start)
        return _balance(self.text[start:stop])

    def _running_depth(self, offset: int) -> int:
        return self._checkpoints[offset // _FAR] + _balance(
            self.text[offset - offset % _FAR : offset]
        )

    @cached_property
    def _checkpoints(self) -> list[int]:
        pieces = (self.text[at : at + _FAR] for at in range(0, len(self.text) + 1, _FAR))
        return [0, *accumulate(map(_balance, pieces))]


def _balance(code: str) -> int:
    count = code.count
    return count("(") + count("[") + count("{") - count(")") - count("]") - count("}")
