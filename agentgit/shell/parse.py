"""Parses a shell script into the simple commands that it would run, with tree-sitter-bash."""

import re
from functools import cache

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from agentgit.errors import AgentGitError
from agentgit.shell.words import WordReader

MAX_SCRIPT_BYTES = 1 << 20
MAX_COMMANDS = 5000
_MAX_PIPES = 10_000  # the grammar takes quadratic time over a long pipeline with a mistake in it

# Types of node in the grammar.
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_DECLARATIONS = ("declaration_command", "unset_command")
_CHAINS = ("pipeline", "list", "negated_command")
_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_WORDS = ("word", "command_name", "string", "raw_string", "concatenation", "number")

_WRITING_OPERATORS = (">", ">>", ">|", "&>", "&>>", ">&")
_CLOSING_OPERATORS = (">&-", "<&-")
_STREAMS = r"/dev/(null|stdout|stderr|tty|fd/\d+)"


class Subshell:
    """Part of a script whose `cd` does not outlast it. The script itself has no `parent`."""

    def __init__(self, parent: "Subshell | None" = None) -> None:
        self.parent = parent


class SimpleCommand:
    """One command with its quoting removed. What only running could tell stays as written.

    It has no `words` if it only sets variables, or only redirects a group of commands.
    """

    def __init__(
        self, words: list[str], env: dict[str, str] | None = None, stdin: str | None = None
    ) -> None:
        self.words = words
        self.env = env or {}
        self.stdin = stdin  # known only when the script itself spells it out
        self.writes: list[str] = []  # the files that its output is redirected to
        self.reads: list[str] = []  # the files that its input is redirected from
        self.subshell = Subshell()


class WorkingFolders:
    """Keeps the folder that each subshell is in, while a script's commands are read in order."""

    def __init__(self, start: str) -> None:
        self._start = start
        self._folders: dict[Subshell, str] = {}

    def of(self, command: SimpleCommand) -> str:
        """Returns the folder that `command` starts in."""
        subshell: Subshell | None = command.subshell
        while subshell and subshell not in self._folders:
            subshell = subshell.parent
        folder = self._folders[subshell] if subshell else self._start
        self._folders[command.subshell] = folder
        return folder

    def move(self, command: SimpleCommand, folder: str) -> None:
        """Notes that `command` leaves its subshell in `folder`."""
        self._folders[command.subshell] = folder


class Script:
    """A parsed script. One that is past a limit raises `AgentGitError`."""

    def __init__(self, text: str) -> None:
        source = text.encode(errors="replace")
        root = _syntax_tree(source)
        self.commands: list[SimpleCommand] = []  # in the order written
        self.loop_words: list[str] = []  # what its `for` loops run over
        self.has_syntax_error = root.has_error
        self._reader = WordReader(source)
        self._outer_redirects: dict[int, list[Node]] = {}  # by the id of the command's node
        self._fed_by_pipe: set[int] = set()  # ids of nodes
        self._subshell = Subshell()
        self._walk(root)

    def _walk(self, root: Node) -> None:
        # Not recursive, since a long chain is a deep tree.
        waiting = [(root, self._subshell)]
        while waiting:
            node, subshell = waiting.pop()
            self._subshell = Subshell(subshell) if node.type in _SUBSHELLS else subshell
            children = self._visit(node)
            waiting.extend((child, self._subshell) for child in reversed(children))
            if len(self.commands) > MAX_COMMANDS:
                raise AgentGitError(f"the command has over {MAX_COMMANDS:,} parts; split it")

    def _visit(self, node: Node) -> list[Node]:
        """Adds what `node` itself runs, and returns the nodes below it that are still to visit."""
        children = node.named_children
        if node.type == "command" or node.type in _DECLARATIONS:
            self._add_command(node)
            return _opening_assignments(children)
        if node.type == "redirected_statement":
            self._redirect_last_command(children[0], _of_type(children, *_REDIRECTS))
        elif node.type == "pipeline":
            # After a here-document, the grammar starts a pipeline at its `|`.
            starts_with_pipe = node.children[0].type in ("|", "|&")
            fed = children if starts_with_pipe else children[1:]
            self._fed_by_pipe.update(child.id for child in fed)
        elif node.type == "variable_assignment":
            variables = self._reader.assignments([node])
            self._reader.variables |= variables
            self._add(SimpleCommand([], variables))
        elif node.type == "for_statement":
            self.loop_words += map(self._reader.text, node.children_by_field_name("value"))
        elif node.type == "ERROR":
            # Words that the grammar could not place may still be a command to the shell.
            words = self._reader.words(_of_type(node.children, *_WORDS))
            if words:
                self._add(SimpleCommand(words))
        return children

    def _add(self, command: SimpleCommand) -> None:
        command.subshell = self._subshell
        self.commands.append(command)

    def _add_command(self, node: Node) -> None:
        not_words = ("comment", "variable_assignment", *_REDIRECTS)
        words = self._reader.words([part for part in node.children if part.type not in not_words])
        env = self._reader.assignments(_of_type(node.children, "variable_assignment"))
        command = SimpleCommand(words, env)
        if node.type in _DECLARATIONS:
            self._reader.variables |= env
        if node.id in self._fed_by_pipe and self.commands:
            command.stdin = _printed_by(self.commands[-1])
        self._redirect(command, _of_type(node.children, *_REDIRECTS))
        self._redirect(command, self._outer_redirects.pop(node.id, []))
        self._add(command)

    def _redirect_last_command(self, body: Node, redirects: list[Node]) -> None:
        """The grammar hangs `> file` on a whole chain; the shell gives it to the last command."""
        while body.type in _CHAINS and body.named_children:
            body = body.named_children[-1]
        if body.type == "command":
            self._outer_redirects.setdefault(body.id, []).extend(redirects)
            return
        group = SimpleCommand([])
        self._redirect(group, redirects)
        self._add(group)

    def _redirect(self, command: SimpleCommand, redirects: list[Node]) -> None:
        for node in redirects:
            if node.type == "heredoc_redirect":
                bodies = _of_type(node.children, "heredoc_body")
                command.stdin = "".join(map(self._reader.text, bodies))
                command.words += self._reader.words(node.children_by_field_name("argument"))
                self._redirect(command, node.children_by_field_name("redirect"))
            elif node.type == "herestring_redirect":
                command.stdin = " ".join(self._reader.words(node.named_children[-1:]))
            else:
                self._redirect_to_file(command, node)

    def _redirect_to_file(self, command: SimpleCommand, node: Node) -> None:
        operator = next((child.type for child in node.children if not child.is_named), "")
        words = self._reader.words(node.children_by_field_name("destination"))
        if operator in _CLOSING_OPERATORS or not words:
            command.words += words
            return
        # Words after a redirection are still the command's: `git push >log --force`.
        target, *arguments = words
        command.words += arguments
        if operator == "<":
            command.reads.append(target)
        elif operator in _WRITING_OPERATORS and _names_a_file(operator, target):
            command.writes.append(target)


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _syntax_tree(source: bytes) -> Node:
    if len(source) > MAX_SCRIPT_BYTES:
        raise AgentGitError(f"the command is over {MAX_SCRIPT_BYTES >> 20} MiB; shorten it")
    if source.count(b"|") > _MAX_PIPES:
        raise AgentGitError(f"the command has over {_MAX_PIPES:,} `|` signs; split it")
    # The grammar takes `\ ` for a gap between words, and stumbles on other escaped marks. It
    # gets letters in their place; all text is read from the source, at the same offsets.
    masked = re.sub(rb"\\[^\w'\n\x80-\xff]", b"xx", source)
    return _parser().parse(masked).root_node


def _of_type(nodes: list[Node], *types: str) -> list[Node]:
    return [node for node in nodes if node.type in types]


def _opening_assignments(nodes: list[Node]) -> list[Node]:
    """Replaces each assignment by its parts, so that it is not taken for a command of its own."""
    opened = []
    for node in nodes:
        if node.type == "variable_assignment":
            opened += node.children
        else:
            opened.append(node)
    return opened


def _names_a_file(operator: str, target: str) -> bool:
    """Tells whether output goes to a file, and not to a descriptor, a stream or a process."""
    if operator == ">&" and (target.isdecimal() or target == "-"):
        return False
    return not target.startswith(">(") and not re.fullmatch(_STREAMS, target)


def _printed_by(command: SimpleCommand) -> str | None:
    """Returns the command's output, if its words alone tell."""
    if command.words == ["cat"]:
        return command.stdin
    if command.words[:1] not in (["echo"], ["printf"]):
        return None
    words = command.words[1:]
    if words[:1] in (["-n"], ["-e"]):
        words = words[1:]
    return " ".join(words).replace("\\n", "\n")
