"""Finds the lines of a function, class or type by its name, for `--at PATH::NAME`.

It reads keywords, brackets and indentation, and no grammar, so it serves most languages as
people format them. Strings and comments are blanked first.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from agentgit.anchors.languages import language_of
from agentgit.errors import AgentGitError

_MOST_HEADER_LINES = 50
_MOST_LINE = 1000  # characters; a longer line is generated, and defines nothing to anchor
_MOST_LISTED = 5
_KEYWORDS = (
    "def|defp|defmodule|class|fn|func|function|fun|sub|struct|union|enum|trait|interface"
    "|protocol|type|module|mod|namespace|object|record|message|service|macro_rules!"
)
_MODIFIERS = r"(?:[\w@]+(?:\([\w ]*\))?\s+)*?"
_NOT_A_TYPE = r"\s*(?:return|else|if|while|for|switch|case|new|throw|await|yield|with|match)\b"
_TYPE_ARGUMENTS = r"(?:<[^(]*>)?"
_DECORATOR = r"@\w|#\[|\[\w.*\]$|template\b"
_GOES_ON = r"[{>]|(?:where|rescue|ensure|else|private|protected)\b"


class _Definition(NamedTuple):
    header: int  # the line that names it
    span: range


def definition_lines(path: str, lines: list[bytes], name: str) -> range:
    """The lines, counted from 0, that define `name`, or `Class.name`, with their decorators."""
    *owners, own_name = re.split(r"\.|::", name)
    code = _Code(path, lines)
    found = list(code.definitions(own_name))
    for owner in owners:
        found = code.belonging_to(owner, found)
    if not found:
        raise AgentGitError(
            f"{path} defines no function or class {name}; check the name, or use {path}:A-B"
        )
    outermost = [each for each in found if not code.indent(each.header)] or found
    spans = code.joined([each.span for each in outermost])
    if len(spans) > 1:
        listed = ", ".join(f"{span.start + 1}-{span.stop}" for span in spans[:_MOST_LISTED])
        raise AgentGitError(
            f"{path} defines {name} at lines {listed}; use {path}::CLASS.NAME, or {path}:A-B"
        )
    return spans[0]


class _Code:
    """A file with its comments blanked, and each string made a pair of brackets."""

    def __init__(self, path: str, lines: list[bytes]) -> None:
        language = language_of(path)
        self._has_closers = not language.indentation
        text = b"\n".join(lines).decode(errors="replace").expandtabs()
        self._lines = re.sub(language.literals, _blanked, text).split("\n")
        opened = (_count(line, "([{") - _count(line, ")]}") for line in self._lines)
        self._depths = [0, *accumulate(opened)]  # the brackets that are open as each line starts

    def indent(self, number: int) -> int:
        line = self._lines[number]
        return len(line) - len(line.lstrip())

    def definitions(self, name: str) -> Iterator[_Definition]:
        for number, line in enumerate(self._lines):
            if name in line and len(line) <= _MOST_LINE and self._defines(number, re.escape(name)):
                yield _Definition(number, range(self._start(number), self._stop(number)))

    def belonging_to(self, owner: str, members: list[_Definition]) -> list[_Definition]:
        """Those inside `owner` or a Rust `impl` of it, or that name it as Go and C++ do."""
        word = rf"\b{re.escape(owner)}\b"
        bodies = [range(each.header + 1, each.span.stop) for each in self.definitions(owner)]
        for number, line in enumerate(self._lines):
            if re.match(rf"\s*(?:impl|extension)\b.*{word}", line):
                bodies.append(range(number, self._stop(number)))
        return [
            member
            for member in members
            if any(member.header in body for body in bodies)
            or re.search(rf"^func \([^)]*{word}|{word}(?:::|[.:]\w)", self._lines[member.header])
        ]

    def joined(self, spans: list[range]) -> list[range]:
        """Neighbours become one, as a function's overloads do, or a getter and its setter."""
        joined = spans[:1]
        for span in spans[1:]:
            if any(line.strip() for line in self._lines[joined[-1].stop : span.start]):
                joined.append(span)
            else:
                joined[-1] = range(joined[-1].start, max(span.stop, joined[-1].stop))
        return joined

    def _defines(self, number: int, name: str) -> bool:
        line = self._lines[number]
        header = " ".join(self._lines[number : number + _MOST_HEADER_LINES])
        by_keyword = (
            rf"\s*{_MODIFIERS}(?:{_KEYWORDS})[\s*]+(?:\([^)]*\)\s*|<[^(]*>\s*)?(?:\w+[.:])*{name}"
            r"(?![\w$.?!])"
        )
        if found := re.match(by_keyword, line):
            # In C, `struct point p;` uses the type, and so does an import that lists `type Point,`.
            is_use = r"\s*[;,*)]|\s+(?!extends|func)\w+\s*[;=,()\[]"
            return not re.match(is_use, line[found.end() :]) and not line.startswith("import")
        if not self._has_closers:
            return False
        by_assignment = (
            rf"\s*{_MODIFIERS}(?:\w+\.)*{name}\s*(?::[^=;]{{1,200}})?(?:=|:|<-)\s*(?:async\s*)?"
            rf"(?:function\b|class\b|\w+\s*=>|{_TYPE_ARGUMENTS}\((?:[^()]|\([^()]*\))*\)[^=;()]*=>)"
        )
        if re.search(rf"(?<![\w$]){name}\s*[:=<]", line) and re.match(by_assignment, header):
            return True
        return self._is_c_like_function(line, header, name)

    def _is_c_like_function(self, line: str, header: str, name: str) -> bool:
        """Types, the name, parameters, and then a body, where a call or a prototype has none."""
        found = re.match(rf"[\w\s*&<>\[\],:?~@.#]*?(?<![\w.$]){name}\s*{_TYPE_ARGUMENTS}\(", line)
        if not found or re.match(_NOT_A_TYPE, line):
            return False
        depth = 1
        for position in range(found.end(), len(header)):
            depth += _count(header[position], "(") - _count(header[position], ")")
            if not depth:
                body = r"\s*(?::[^;=]*?|(?:const|throws|noexcept|override|async|where|->)[^;{]*)?"
                return bool(re.match(body + r"(?:\{|=>)", header[position + 1 :]))
        return False

    def _start(self, header: int) -> int:
        start = header
        while start:
            above = start - 1
            while above and self._depths[above] > self._depths[header]:  # a decorator's arguments
                above -= 1
            is_beside = self.indent(above) == self.indent(header)
            if not is_beside or not re.match(_DECORATOR, self._lines[above].strip()):
                break
            start = above
        return start

    def _stop(self, header: int) -> int:
        """It goes on while a bracket is open, or lines are indented further, and takes `end`."""
        last = header
        for number in range(header + 1, len(self._lines)):
            text = self._lines[number].strip()
            if not text:
                continue
            is_open = self._depths[number] > self._depths[header]
            is_closed = self._lines[last].rstrip().endswith(("}", ";"))
            if not is_open and is_closed and self.indent(last) <= self.indent(header):
                break
            if is_open or self.indent(number) > self.indent(header):
                last = number
            elif not self._has_closers or self.indent(number) < self.indent(header):
                break
            elif re.match(r"end\b", text):
                return number + 1
            elif re.match(_GOES_ON, text):
                last = number
            else:
                break
        return last + 1


def _blanked(literal: re.Match[str]) -> str:
    """A string of several lines thus stays open, however its lines are indented."""
    breaks = "\n" * literal[0].count("\n")
    return breaks if literal["comment"] else f"[{breaks}]"


def _count(text: str, characters: str) -> int:
    return sum(map(text.count, characters))
