"""Changes the values in JSON with comments, and leaves the rest of its text alone.

Libraries such as json-five can write back what they parsed. They leave the hard part to their
caller: indenting a new member, and keeping the comments beside one that is removed.
"""

import json
import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from agentgit.clients.jsonc_parser import Member, Node, parse_jsonc

_FIRST_INDENT = re.compile(r"\n([ \t]+)\"")
_STRING_OR_BLOCK_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|/\*.*?\*/')
_REMOVED = object()


class _MemberEdit(NamedTuple):
    """What becomes of one member of an object or a list."""

    old: Member | None  # None for one that is added
    value: Any  # or `_REMOVED`
    label: str = ""  # `"key": `, for one that is added to an object


class Document:
    """A JSON text. Raises `json.JSONDecodeError`, which gives the line, if it is malformed."""

    def __init__(self, text: str) -> None:
        self._tree = parse_jsonc(text)
        first_indent = _FIRST_INDENT.search(text)
        self._indent_step = first_indent[1] if first_indent else "  "

    @property
    def value(self) -> Any:
        return self._tree.root.value

    def with_value(self, value: Any) -> str:
        """Returns the text, changed only where `value` differs."""
        return self._tree.before + self._edited(self._tree.root, value, "") + self._tree.after

    def _edited(self, node: Node, value: Any, indent: str) -> str:
        """Returns the text of a node that starts on a line indented by `indent`."""
        if canonical(node.value) == canonical(value):
            return node.text
        if isinstance(node.value, dict) and isinstance(value, dict):
            edits = _object_edits(node, value)
        elif isinstance(node.value, list) and isinstance(value, list):
            edits = _list_edits(node, value)
        else:
            return self._dumped(value, indent)

        body = self._members_text(node, edits, self._member_indent(node, indent))
        before_bracket = node.before_bracket
        if not node.members and "\n" not in before_bracket:
            before_bracket += f"\n{indent}"
        body = _join_outside_comment(body, before_bracket, indent)
        if not body.strip():
            body = ""
        return node.text[0] + body + node.text[-1]

    def _members_text(self, node: Node, edits: list[_MemberEdit], indent: str) -> str:
        is_one_line = bool(node.members) and "\n" not in node.text
        members_left = sum(edit.value is not _REMOVED for edit in edits)
        text = ""
        for old, value, label in edits:
            if old and value is _REMOVED:
                comments = (old.leading + old.before_comma + old.trailing).rstrip()
                text += comments
                if comments and is_one_line:
                    text += f"\n{indent}"
                continue
            members_left -= 1
            comma = "," if members_left or node.has_trailing_comma else ""
            if old:
                text = _join_outside_comment(text, old.leading, indent)
                text += old.label + self._edited(old.node, value, indent)
                text += old.before_comma + comma + old.trailing
            elif is_one_line:
                space = " " if text else ""
                text += space + label + json.dumps(value, ensure_ascii=False) + comma
            else:
                text += f"\n{indent}{label}{self._dumped(value, indent)}{comma}"
        return text

    def _member_indent(self, node: Node, indent: str) -> str:
        """Returns the indent of the last member that starts a line, or else one step more."""
        for member in reversed(node.members):
            _, newline, own_indent = member.leading.rpartition("\n")
            if newline:
                return indent + self._indent_step if own_indent.strip() else own_indent
        return indent + self._indent_step

    def _dumped(self, value: Any, indent: str) -> str:
        text = json.dumps(value, indent=self._indent_step, ensure_ascii=False)
        return text.replace("\n", "\n" + indent)


def canonical(value: Any) -> str:
    """Returns text that is equal for equal values. Unlike `==`, it tells `true` from `1`."""
    return json.dumps(value, sort_keys=True, default=str)


def _join_outside_comment(text: str, space: str, indent: str) -> str:
    """Joins the two, with a line break if what comes next would fall inside a `//` comment."""
    last_line = text.rpartition("\n")[2]
    ends_in_comment = "//" in _STRING_OR_BLOCK_COMMENT.sub("", last_line)
    if ends_in_comment and "\n" not in space:
        return f"{text}\n{indent}{space}"
    return text + space


def _object_edits(node: Node, value: dict[str, Any]) -> list[_MemberEdit]:
    """Keeps the members in their order, and puts new ones last."""
    last_with_key = {member.key: member for member in node.members}
    edits = []
    for member in node.members:
        if member.key not in value:
            edits.append(_MemberEdit(member, _REMOVED))
        elif member is last_with_key[member.key]:
            edits.append(_MemberEdit(member, value[member.key]))
        else:  # of a repeated key only the last counts, so the others are left as they are
            edits.append(_MemberEdit(member, member.node.value))
    for key, new in value.items():
        if key not in last_with_key:
            edits.append(_MemberEdit(None, new, f"{json.dumps(key, ensure_ascii=False)}: "))
    return edits


def _list_edits(node: Node, value: list[Any]) -> list[_MemberEdit]:
    """Pairs old items with new ones as a diff would, so that comments stay beside their items."""
    matcher = SequenceMatcher(
        a=[canonical(old) for old in node.value],
        b=[canonical(new) for new in value],
        autojunk=False,
    )
    edits = []
    for _, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        members = node.members[old_start:old_stop]
        values = value[new_start:new_stop]
        edits += [_MemberEdit(member, new) for member, new in zip(members, values, strict=False)]
        edits += [_MemberEdit(member, _REMOVED) for member in members[len(values) :]]
        edits += [_MemberEdit(None, new) for new in values[len(members) :]]
    return edits
