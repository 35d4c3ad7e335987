"""One version of a file, and what a span of it means once layout is set aside."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from agentgit.anchors.formatter_rules import BREAK, respelt_python, without_optional
from agentgit.anchors.languages import PYTHON, SCRIPT, language_of
from agentgit.anchors.line_hashes import digest, line_key

MAX_LEXED_BYTES = 512 << 10
_CHECKPOINT_GAP = 2048  # in characters
_COMMENT_MARKS = r"(?m)^\s*(?:#+|//+|/\*+|\*+(?!/))|\*/$"
_ESCAPE = r"\\(['\"])|(\\.)"


class Outline(NamedTuple):
    """Where a statement stands, in a language whose indentation marks blocks."""

    headers: list[int]  # the lines that open the blocks around it, innermost first
    sibling: int | None  # the statement before it in the same block


class _LexerState(NamedTuple):
    next_literal: int  # the index of the first string or comment that has not ended yet
    is_inside_literal: bool
    open_brackets: int


class Source:
    """Lines are numbered from 0, and a span is a `range` of them."""

    def __init__(self, path: str, lines: list[bytes]) -> None:
        self.lines = lines
        self.language = language_of(path)
        self._literals: list[re.Match[str]] = []
        self._depths = [0]  # open brackets at the start of the file, and after each literal
        self._statement_above: dict[int, int] = {}

    @cached_property
    def keys(self) -> list[str]:
        return [line_key(line) for line in self.lines]

    @cached_property
    def text(self) -> str:
        return b"\n".join(self.lines).decode() + "\n"

    @cached_property
    def offsets(self) -> list[int]:
        """Where each line starts in `text`, and where the last one ends."""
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
        state = self._state_at(self.offsets[line])
        return not state.is_inside_literal and state.open_brackets <= 0

    def first_statement(self, span: range) -> int | None:
        return next((line for line in span if self.starts_statement(line)), None)

    def outline(self, line: int) -> Outline:
        headers: list[int] = []
        sibling = None
        width = self.indent(line)
        while width or (sibling is None and not headers):
            line = self._previous_statement(line)
            if line < 0:
                break
            if self.indent(line) < width:
                headers.append(line)
                width = self.indent(line)
            elif sibling is None and not headers:
                sibling = line
        return Outline(headers, sibling)

    def _previous_statement(self, line: int) -> int:
        """The nearest statement above a line that is indented no further; -1 if there is none."""
        if line not in self._statement_above:
            width = self.indent(line)
            above = range(line - 1, -1, -1)
            found = (n for n in above if self.indent(n) <= width and self.starts_statement(n))
            self._statement_above[line] = next(found, -1)
        return self._statement_above[line]

    def tokens(self, span: range) -> list[str]:
        """What a span says, in a form that no formatter changes."""
        offset = self.offsets[span.start]
        end = self.offsets[span.stop]
        breaks = self._breaks(span)
        self._state_at(end)  # finds every literal up to there
        state = self._state_at(offset)
        tokens: list[str] = []
        for index in range(state.next_literal, len(self._literals)):
            literal = self._literals[index]
            if literal.start() >= end:
                break
            if literal.start() >= offset:
                tokens += self._code_tokens(offset, literal.start(), span, breaks)
            tokens += self._literal_tokens(literal, max(offset, literal.start()), end)
            offset = literal.end()
        if offset < end:
            tokens += self._code_tokens(offset, end, span, breaks)
        if self.language is PYTHON:
            tokens = respelt_python(tokens)
        if self.language.is_code:
            tokens = without_optional(self.language, tokens, state.open_brackets > 0)
        return tokens

    def _code_tokens(self, start: int, stop: int, span: range, breaks: dict[int, str]) -> list[str]:
        """The tokens between two offsets, which have no string or comment between them."""
        tokens = []
        first_line = bisect_right(self.offsets, start) - 1
        for line, piece in enumerate(self.text[start:stop].split("\n"), first_line):
            if line in breaks and start <= self.offsets[line]:
                tokens.append(breaks[line])
            if self.language is PYTHON:
                piece = piece.removesuffix("\\")
            tokens += re.findall(self.language.atoms, piece)
            may_end_in_return = self.language is SCRIPT and line in span
            if may_end_in_return and self.lines[line].strip() in (b"return", b"return;"):
                tokens.append(BREAK)  # which ends the statement there
        return tokens

    def _breaks(self, span: range) -> dict[int, str]:
        """The token that starts each statement in a span, by its line."""
        if not self.language.line_breaks:
            return {}
        starts = [line for line in span if self.starts_statement(line)]
        if not self.language.indentation or not starts:
            return dict.fromkeys(starts, BREAK)
        widths = [self.indent(header) for header in reversed(self.outline(starts[0]).headers)]
        outer = len(widths)
        breaks = {}
        for line in starts:
            while widths and widths[-1] >= self.indent(line):
                widths.pop()
            breaks[line] = f"{BREAK}{len(widths) - outer}"
            widths.append(self.indent(line))
        return breaks

    def _literal_tokens(self, literal: re.Match[str], start: int, end: int) -> list[str]:
        text = self.text[start : min(end, literal.end())]
        if literal["comment"]:
            words = re.sub(_COMMENT_MARKS, " ", text).split()
            return [f"#{word}" for word in words]
        if self.language is PYTHON and literal[0].startswith(('"""', "'''")):
            line = bisect_right(self.offsets, literal.start()) - 1
            opening = self.text[self.offsets[line] : literal.start()].strip()
            if opening in ("", "r") and self.starts_statement(line):  # formatters refill docstrings
                return [f"'{word}" for word in text.strip().strip(literal[0][0]).split()]
        if self.language.either_quote and text == literal[0] and text[0] in "'\"":
            quotes = 3 if text.startswith(text[0] * 3) else 1
            return ['"' + re.sub(_ESCAPE, r"\1\2", text[quotes:-quotes])]
        return [text]

    def _state_at(self, offset: int) -> _LexerState:
        """The state at an offset in `text`. The file is scanned only as far as it must be."""
        literals = self._literals
        depths = self._depths
        scanned = literals[-1].end() if literals else 0
        while scanned <= offset and (literal := next(self._scan, None)):
            depths.append(depths[-1] + self._opened(scanned, literal.start()))
            literals.append(literal)
            scanned = literal.end()
        index = bisect_left(literals, offset + 1, key=re.Match.end)
        is_inside = index < len(literals) and literals[index].start() < offset
        code_start = literals[index - 1].end() if index else 0
        code_stop = literals[index].start() if is_inside else offset
        return _LexerState(index, is_inside, depths[index] + self._opened(code_start, code_stop))

    @cached_property
    def _scan(self) -> Iterator[re.Match[str]]:
        return re.finditer(self.language.literals, self.text)

    def _opened(self, start: int, stop: int) -> int:
        """How many more brackets open than close between two offsets."""
        if not self.language.is_code:
            return 0
        if stop - start > _CHECKPOINT_GAP:  # or a file with no literals would be slow
            return self._running_depth(stop) - self._running_depth(start)
        return _balance(self.text[start:stop])

    def _running_depth(self, offset: int) -> int:
        checkpoint, rest = divmod(offset, _CHECKPOINT_GAP)
        return self._checkpoints[checkpoint] + _balance(self.text[offset - rest : offset])

    @cached_property
    def _checkpoints(self) -> list[int]:
        starts = range(0, len(self.text) + 1, _CHECKPOINT_GAP)
        pieces = (self.text[start : start + _CHECKPOINT_GAP] for start in starts)
        return [0, *accumulate(map(_balance, pieces))]


def _balance(code: str) -> int:
    count = code.count
    return count("(") + count("[") + count("{") - count(")") - count("]") - count("}")
