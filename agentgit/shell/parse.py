"""Reading a shell script into the simple commands that it would run, with tree-sitter-bash."""

from __future__ import annotations

import re
from functools import cache

from agentgit.errors import AgentGitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_SCRIPT_BYTES = 1 << 20
MAX_COMMANDS = 5000
_MAX_PIPES = 10_000  # the grammar takes quadratic time over a long pipeline with a mistake in it
_MAX_VALUE = 4096  # `A=$A$A`, repeated, would otherwise double without end

_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_STATEMENTS = ("declaration_command", "unset_command")
_JOINS = ("pipeline", "list", "negated_command")
_WRITING = (">", ">>", ">|", "&>", "&>>", ">&")
_ANSI = r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)"


class Simple:
    """One command with its quoting removed. What only running could tell stays as written."""

    def __init__(self, words: list[str], env: dict[str, str] | None = None) -> None:
        self.words, self.env = words, env or {}
        self.writes: list[str] = []
        self.reads: list[str] = []
        self.stdin: str | None = None  # when the script itself spells it out


class Script:
    """`commands` is in the order written. `sound` is False if some of the text made no sense."""

    def __init__(self, text: str) -> None:
        self._source = text.encode(errors="replace")
        if len(self._source) > MAX_SCRIPT_BYTES:
            raise AgentGitError(f"the command is over {MAX_SCRIPT_BYTES >> 20} MiB; shorten it")
        if self._source.count(b"|") > _MAX_PIPES:
            raise AgentGitError(f"the command has over {_MAX_PIPES:,} `|` signs; split it")
        # The grammar takes `\ ` for a gap between words, and stumbles on other escaped marks. It
        # gets letters in their place; all text is read from the source, at the same offsets.
        masked = re.sub(rb"\\[^\w'\n\x80-\xff]", b"xx", self._source)
        root = _parser().parse(masked).root_node
        self.sound = not root.has_error
        self.commands: list[Simple] = []
        self._variables: dict[str, str] = {}
        self._redirects: dict[int, list[Node]] = {}
        self._piped: set[int] = set()
        self._expanded = 0
        waiting = [root]
        while waiting:  # not recursive: a long chain is a deep tree
            waiting.extend(reversed(self._visit(waiting.pop())))
            if len(self.commands) > MAX_COMMANDS:
                raise AgentGitError(f"the command has over {MAX_COMMANDS:,} parts; split it")

    def _visit(self, node: Node) -> list[Node]:
        """Take what `node` itself runs, and return the nodes still to visit."""
        children = node.named_children
        if node.type == "redirected_statement":
            self._hand_down([child for child in children if child.type in _REDIRECTS], children[0])
        elif node.type == "pipeline":
            fed = children if node.children[0].type in ("|", "|&") else children[1:]
            self._piped.update(child.id for child in fed)
        elif node.type == "command" or node.type in _STATEMENTS:
            self._command(node)
            return [
                part
                for child in children
                for part in (child.children if child.type == "variable_assignment" else [child])
            ]
        elif node.type == "variable_assignment":
            self.commands.append(Simple([], self._assign([node])))
            self._variables |= self.commands[-1].env
        elif node.type == "ERROR":
            self._salvage(node)
        return children

    def _hand_down(self, redirects: list[Node], body: Node) -> None:
        """The grammar hangs `> file` on a whole chain; the shell gives it to the last command."""
        while body.type in _JOINS and body.named_children:
            body = body.named_children[-1]
        if body.type == "command":
            self._redirects.setdefault(body.id, []).extend(redirects)
        else:
            self.commands.append(Simple([]))
            self._redirect(self.commands[-1], redirects)

    def _command(self, node: Node) -> None:
        children = [child for child in node.children if child.type != "comment"]
        assignments = [child for child in children if child.type == "variable_assignment"]
        redirects = [child for child in children if child.type in _REDIRECTS]
        words = [
            c for c in children if c.type != "variable_assignment" and c.type not in _REDIRECTS
        ]
        command = Simple(self._words(words), self._assign(assignments))
        if node.type in _STATEMENTS:
            self._variables |= command.env
        if node.id in self._piped and self.commands:
            command.stdin = _printed_by(self.commands[-1])
        self._redirect(command, redirects + self._redirects.pop(node.id, []))
        self.commands.append(command)

    def _redirect(self, command: Simple, redirects: list[Node]) -> None:
        for node in redirects:
            # Words after a redirection are still the command's: `git push >log --force`.
            if node.type == "heredoc_redirect":
                bodies = (child for child in node.children if child.type == "heredoc_body")
                command.stdin = "".join(self._text(body) for body in bodies)
                command.words += self._words(node.children_by_field_name("argument"))
                self._redirect(command, node.children_by_field_name("redirect"))
            elif node.type == "herestring_redirect":
                command.stdin = " ".join(self._words(node.named_children[-1:]))
            elif targets := node.children_by_field_name("destination"):
                operator = next((child.type for child in node.children if not child.is_named), "")
                words = self._words(targets)
                if operator in (">&-", "<&-") or not words:
                    command.words += words
                    continue
                command.words += words[1:]
                copies = operator == ">&" and (words[0].isdecimal() or words[0] == "-")
                if operator == "<":
                    command.reads.append(words[0])
                elif operator in _WRITING and not copies and words[0][:2] != ">(":
                    command.writes.append(words[0])

    def _salvage(self, node: Node) -> None:
        """Words that the grammar could not place may still be a command to the shell."""
        kinds = ("word", "command_name", "string", "raw_string", "concatenation", "number")
        if words := self._words([child for child in node.children if child.type in kinds]):
            self.commands.append(Simple(words))

    def _assign(self, nodes: list[Node]) -> dict[str, str]:
        env = {}
        for node in nodes:
            name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            if name:
                env[self._text(name)] = self._value(value)[:_MAX_VALUE] if value else ""
        return env

    def _words(self, nodes: list[Node]) -> list[str]:
        words: list[str] = []
        end = -1
        for node in nodes:
            inner = node.children[0] if node.type == "command_name" and node.children else node
            value = self._value(inner)
            if words and self._source[end : node.start_byte] in (b"", b"\\\n"):
                words[-1] += value
            elif inner.type in ("simple_expansion", "expansion"):
                words += value.split()
            else:
                words.append(value)
            end = node.end_byte
        return words

    def _value(self, node: Node) -> str:
        kind, text = node.type, self._text(node)
        if kind == "word":
            return _unescape(text, ".") if "\\" in text else text
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return re.sub(_ANSI, lambda found: _ansi(found[1]), text[2:-1], flags=re.DOTALL)
        if kind == "concatenation":
            return "".join(self._value(child) for child in node.children)
        if kind == "translated_string":
            return "".join(self._value(child) for child in node.named_children)
        if kind == "string":
            return self._quoted(node)
        if kind in ("simple_expansion", "expansion"):
            name = text.lstrip()
            value = self._variables.get(name.strip("${}"), name)[:_MAX_VALUE]
            self._expanded += len(value)
            if self._expanded > 4 * MAX_SCRIPT_BYTES:
                raise AgentGitError("the command's variables expand to too much; simplify it")
            return text[: -len(name)] + value
        return text

    def _quoted(self, node: Node) -> str:
        pieces, start = [], node.start_byte + 1
        for child in (*node.named_children, None):
            if child is None or child.type != "string_content":
                end = child.start_byte if child else node.end_byte - 1
                pieces.append(
                    _unescape(self._source[start:end].decode(errors="replace"), '[$`"\\\\]')
                )
                if child:
                    pieces.append(self._value(child))
                    start = child.end_byte
        return "".join(pieces)

    def _text(self, node: Node) -> str:
        # Its commands are visited in their turn; copying it at every depth would be quadratic.
        if node.type == "command_substitution":
            return "$(...)"
        if node.type == "process_substitution":
            return ">(...)"
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


@cache
def _parser() -> Parser:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def _unescape(text: str, escapable: str) -> str:
    return re.sub(rf"\\(?:\n|({escapable}))", lambda found: found[1] or "", text)


def _ansi(escape: str) -> str:
    if escape[0] in "xu" and len(escape) > 1:
        return chr(int(escape[1:], 16))
    if escape[0] in "01234567":
        return chr(int(escape, 8))
    return {"n": "\n", "t": "\t"}.get(escape, escape)


def _printed_by(command: Simple) -> str | None:
    if command.words[:1] in (["echo"], ["printf"]):
        words = command.words[1:]
        return " ".join(words[1:] if words[:1] in (["-n"], ["-e"]) else words).replace("\\n", "\n")
    return command.stdin if command.words == ["cat"] else None
