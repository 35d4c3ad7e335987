"""Parses JSON with comments and trailing commas into a tree that keeps all of its text."""

import json
import re
from typing import Any, NamedTuple

_MAX_DEPTH = 100
_SPACE_AND_COMMENTS = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_COMMENTS_ON_THIS_LINE = re.compile(r"(?:[ \t]*/\*[^\n]*?\*/)*+(?:[ \t]*//[^\n]*)?")
_DECODER = json.JSONDecoder()


class Member(NamedTuple):
    """A member of an object or a list, with the text around it, in the order of that text."""

    leading: str  # the space and comments before it
    label: str  # `"key": `, or empty in a list
    key: str
    node: "Node"
    before_comma: str
    trailing: str  # the comments after it on the same line


class Node(NamedTuple):
    """A value and its text. Only an object or a list has the other fields."""

    value: Any
    text: str
    members: tuple[Member, ...] = ()
    before_bracket: str = ""  # the space and comments after the last member
    has_trailing_comma: bool = False


class Tree(NamedTuple):
    """A whole document: its value, and the space and comments on each side."""

    before: str
    root: Node
    after: str


def parse_jsonc(text: str) -> Tree:
    """Raises `json.JSONDecodeError`, which gives the line, if `text` is malformed.

    Text that has nothing but comments reads as an empty object.
    """
    if _SPACE_AND_COMMENTS.fullmatch(text):
        text = (text.rstrip() + "\n{}\n").lstrip()
    return _Parser(text).document()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0

    def document(self) -> Tree:
        before = self._take(_SPACE_AND_COMMENTS)
        root = self._node(depth=0)
        after = self._take(_SPACE_AND_COMMENTS)
        if self._position != len(self._text):
            raise self._error("Extra data")
        return Tree(before, root, after)

    def _node(self, depth: int) -> Node:
        start = self._position
        if not self._is_at("{", "["):
            scalar = self._scalar()
            return Node(scalar, self._text_since(start))
        if depth > _MAX_DEPTH:
            raise self._error(f"Nested over {_MAX_DEPTH} deep")
        is_object = self._is_at("{")
        bracket = "}" if is_object else "]"
        self._position += 1

        members: list[Member] = []
        has_comma = False
        leading = self._take(_SPACE_AND_COMMENTS)
        while not self._is_at(bracket):
            if members and not has_comma:
                raise self._error(f"Expecting ',' or '{bracket}'")
            key, label = self._key_and_label() if is_object else ("", "")
            node = self._node(depth + 1)
            before_comma = self._take_comma()
            has_comma = before_comma is not None
            trailing = self._take(_COMMENTS_ON_THIS_LINE)
            members.append(Member(leading, label, key, node, before_comma or "", trailing))
            leading = self._take(_SPACE_AND_COMMENTS)
        self._position += 1

        if is_object:
            value: Any = {member.key: member.node.value for member in members}
        else:
            value = [member.node.value for member in members]
        return Node(value, self._text_since(start), tuple(members), leading, has_comma)

    def _key_and_label(self) -> tuple[str, str]:
        start = self._position
        if not self._is_at('"'):
            raise self._error("Expecting a name in double quotes")
        key = self._scalar()
        self._take(_SPACE_AND_COMMENTS)
        if not self._is_at(":"):
            raise self._error("Expecting ':'")
        self._position += 1
        self._take(_SPACE_AND_COMMENTS)
        return key, self._text_since(start)

    def _take_comma(self) -> str | None:
        """Moves past a comma, and returns the text before it. Returns None if none comes next."""
        start = self._position
        before = self._take(_SPACE_AND_COMMENTS)
        if not self._is_at(","):
            self._position = start
            return None
        self._position += 1
        return before

    def _scalar(self) -> Any:
        value, self._position = _DECODER.raw_decode(self._text, self._position)
        return value

    def _take(self, pattern: re.Pattern[str]) -> str:
        """Moves past what `pattern` matches here, and returns it."""
        found = pattern.match(self._text, self._position)
        taken = found[0] if found else ""
        self._position += len(taken)
        return taken

    def _is_at(self, *marks: str) -> bool:
        return self._text.startswith(marks, self._position)

    def _text_since(self, start: int) -> str:
        return self._text[start : self._position]

    def _error(self, problem: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(problem, self._text, self._position)
