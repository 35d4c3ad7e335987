"""Turns nodes of a script's syntax tree into the words that the shell would pass to a program."""

import re

from tree_sitter import Node

from agentgit.errors import AgentGitError

# Without these limits, `A=$A$A`, repeated, would double without end.
_MAX_VALUE_LENGTH = 4096
_MAX_EXPANDED_LENGTH = 4 << 20

_EXPANSIONS = ("simple_expansion", "expansion")
_ANSI_C_ESCAPE = r"(?s)\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)"
_ESCAPABLE_UNQUOTED = "."
_ESCAPABLE_IN_QUOTES = r'[$`"\\]'


class WordReader:
    """Removes quoting, and expands those `variables` that the script itself has set."""

    def __init__(self, source: bytes) -> None:
        self.variables: dict[str, str] = {}
        self._source = source
        self._expanded_length = 0

    def words(self, nodes: list[Node]) -> list[str]:
        """Returns the words of `nodes`. Nodes that touch make one word."""
        words: list[str] = []
        previous_end = -1
        for node in nodes:
            inner = node.children[0] if node.type == "command_name" and node.children else node
            value = self._value(inner)
            if words and self._source[previous_end : node.start_byte] in (b"", b"\\\n"):
                words[-1] += value
            elif inner.type in _EXPANSIONS:
                words += value.split()
            else:
                words.append(value)
            previous_end = node.end_byte
        return words

    def assignments(self, nodes: list[Node]) -> dict[str, str]:
        """Returns the variables that these `NAME=value` nodes set."""
        variables = {}
        for node in nodes:
            name = node.child_by_field_name("name")
            value = node.child_by_field_name("value")
            if name:
                variables[self.text(name)] = self._value(value)[:_MAX_VALUE_LENGTH] if value else ""
        return variables

    def text(self, node: Node) -> str:
        """Returns the node as written, or a placeholder if it is a substitution."""
        # Copying a substitution's text at every depth would take quadratic time.
        if node.type == "command_substitution":
            return "$(...)"
        if node.type == "process_substitution":
            return ">(...)"
        return self._between(node.start_byte, node.end_byte)

    def _between(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")

    def _value(self, node: Node) -> str:
        text = self.text(node)
        if node.type == "word":
            return _unescape(text, _ESCAPABLE_UNQUOTED)
        if node.type == "raw_string":
            return text[1:-1]
        if node.type == "ansi_c_string":
            return re.sub(_ANSI_C_ESCAPE, _ansi_c_character, text[2:-1])
        if node.type == "concatenation":
            return "".join(self._value(child) for child in node.children)
        if node.type == "translated_string":
            return "".join(self._value(child) for child in node.named_children)
        if node.type == "string":
            return self._double_quoted(node)
        if node.type in _EXPANSIONS:
            return self._expand(text)
        return text

    def _expand(self, text: str) -> str:
        """Returns a variable's value. One that the script did not set stays as written."""
        reference = text.lstrip()
        leading_space = text.removesuffix(reference)
        value = self.variables.get(reference.strip("${}"), reference)[:_MAX_VALUE_LENGTH]
        self._expanded_length += len(value)
        if self._expanded_length > _MAX_EXPANDED_LENGTH:
            raise AgentGitError("the command's variables expand to too much; simplify it")
        return leading_space + value

    def _double_quoted(self, node: Node) -> str:
        pieces = []
        start = node.start_byte + 1
        for child in node.named_children:
            if child.type == "string_content":
                continue
            pieces.append(_unescape(self._between(start, child.start_byte), _ESCAPABLE_IN_QUOTES))
            pieces.append(self._value(child))
            start = child.end_byte
        pieces.append(_unescape(self._between(start, node.end_byte - 1), _ESCAPABLE_IN_QUOTES))
        return "".join(pieces)


def _unescape(text: str, escapable: str) -> str:
    """Drops each line continuation, and the backslash before each `escapable` character."""
    if "\\" not in text:
        return text
    return re.sub(rf"\\\n|\\({escapable})", r"\1", text)


def _ansi_c_character(match: re.Match[str]) -> str:
    escape = match[1]
    if escape[0] in "xu" and len(escape) > 1:
        return chr(int(escape[1:], 16))
    if escape[0] in "01234567":
        return chr(int(escape, 8))
    return {"n": "\n", "t": "\t"}.get(escape, escape)
