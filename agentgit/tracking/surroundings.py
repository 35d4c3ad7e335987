"""What surrounds a line in any version of a file: the blocks, and any open string or comment."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from operator import getitem
from typing import NamedTuple

from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.line_syntax import BY_BRACES, NO_BLOCKS, OpenLiteral, Syntax

# The kinds of block. One that opens with a control word has that word as its kind.
_LABEL = "label"  # a `case` or `default`, which has no braces of its own
_BRANCH_WORDS = ("else", "elif", "except", "catch", "finally", "case", "rescue", "ensure")
BRANCHES = frozenset({*_BRANCH_WORDS, _LABEL})
CONDITIONS = frozenset({"if", "loop", "switch"})
WRAPPERS = frozenset({"try", "with"})  # they run their body once, whatever happens
DEFINITION = "definition"
OTHER = "other"
_BRACKET = "bracket"  # round or square
_CALL = "call"  # a statement with round brackets: a definition, if a brace follows

DISABLED = "disabled"  # under `#if 0`

_SYNONYMS = {
    "else if": "elif",
    "elsif": "elif",
    "elseif": "elif",
    "when": "case",
    "default": "case",
    "unless": "if",
    "for": "loop",
    "foreach": "loop",
    "while": "loop",
    "until": "loop",
    "do": "loop",
    "match": "switch",
    "select": "switch",
    "begin": "try",
    "using": "with",
    "lock": "with",
    "synchronized": "with",
    "unsafe": "with",
}
_CONTROL_WORDS = "|".join([*_SYNONYMS, *_BRANCH_WORDS, *CONDITIONS, *WRAPPERS]).encode()
_DEFINING_WORDS = b"def|defp|class|function|func|fun|fn|proc|struct|impl|trait|interface|enum"
_MODULE_WORDS = b"namespace|mod|module|defmodule"
_CONTROL = re.compile(rb"\s*(?:async )?(%s)\b(?!\s*[=.,])" % _CONTROL_WORDS)
_DEFINING = re.compile(
    rb"\s*(?:@|(?:\w+ )*?(?:%s|%s)\b(?!\s*[=.,:]))" % (_DEFINING_WORDS, _MODULE_WORDS)
)
_PUNCTUATION = re.compile(rb"([(\[{}\])]|;\s*$)")
_CASE_LABEL = re.compile(rb"\s*(?:case\b.*?|default\s*):(?!:)")
_DIRECTIVE = re.compile(rb"\s*#\s*(\w*)\s*(.*?)\s*$")
_CONTINUING_STARTS = (b"{", b"&&", b"|", b">", b".", b":", b"->", b"=>", b"where", b"throws")
_CONTINUING_ENDS = (b"&&", b"||", b"=", b"=>", b"<", b"where")
_MAX_DEPTH = 100
_RECENT_SPANS = 16
_RECENT_HEADERS = 20_000
_MAX_KEPT_LINES = 4_000_000  # over all the versions whose scans are kept


class Block(NamedTuple):
    """A block, or a statement that may yet open one."""

    line: int  # the id of the line on which its header starts
    kind: str
    indent: int
    statement_kind: str = ""  # for a bracket: that of the statement which goes on after it


class Surroundings(NamedTuple):
    literal: str  # STRING, COMMENT or DISABLED; empty for live code
    literal_line: int  # the id of the line that opened the string or comment, or -1
    blocks: tuple[Block, ...]  # innermost first
    else_directives: int  # how many `#else` and `#elif` it is under


class _Context(NamedTuple):
    """All that the scan knows between one line and the next."""

    literal: OpenLiteral | None = None
    stack: tuple[Block, ...] = ()  # outermost first
    statement: Block | None = None  # with braces: the one that has not ended yet
    open_brackets: int = 0  # with indentation
    is_continued: bool = False
    directives: tuple[str, ...] = ()  # for each open `#if`: "if", "else" or DISABLED


class _State(dict[int, "_State"]):
    """A context, which maps a line's id to the state after that line.

    The versions of a file share most of their lines, so scanning one more version is little more
    than a dictionary look-up for each line.
    """

    __slots__ = ("_advance", "context")

    def __init__(self, context: _Context, advance: Callable[[_Context, int], "_State"]) -> None:
        self.context = context
        self._advance = advance

    def __missing__(self, line: int) -> "_State":
        following = self._advance(self.context, line)
        self[line] = following
        return following


class Scanner:
    """Scans the versions of one file. A position counts a version's lines from 0."""

    def __init__(self, history: LineHistory, syntax: Syntax) -> None:
        self._history = history
        self._syntax = syntax
        self._states: dict[_Context, _State] = {}
        kept_versions = 2 + _MAX_KEPT_LINES // (1 + len(history.versions[-1].lines))
        self._scan = lru_cache(kept_versions)(self._scan_version)
        self.surroundings = lru_cache(_RECENT_SPANS)(self._find_surroundings)

    def _find_surroundings(self, version: int, span: range) -> Surroundings:
        """Those of the start of a span. Lines that hold only comments are in no block."""
        states = self._scan(version)
        context = states[span.start].context
        literal = context.literal.kind if context.literal else ""
        literal_line = context.literal.line if context.literal else -1
        if DISABLED in context.directives:
            literal = DISABLED
        position = self._first_code(version, span)
        blocks = () if position is None else self._blocks_around(version, position)
        return Surroundings(literal, literal_line, blocks, context.directives.count("else"))

    def starts_definition(self, version: int, span: range) -> bool:
        """Whether a span starts with the header of a function, a class or the like."""
        position = self._first_code(version, span)
        if position is None:
            return False
        states = self._scan(version)
        lines = self._history.versions[version].lines
        if block_kind(self._history.text[lines[position]]) == DEFINITION:
            return True
        depth = len(states[position].context.stack)
        for state in states[position + 1 : span.stop + 1]:
            opened = state.context.stack[depth:]
            if opened and opened[0].kind != _BRACKET:
                return opened[0].kind == DEFINITION
            if not opened and not state.context.statement:
                break
        return False

    def _first_code(self, version: int, span: range) -> int | None:
        states = self._scan(version)
        lines = self._history.versions[version].lines
        for position in span:
            literal = states[position].context.literal
            line = lines[position]
            code, _ = self._syntax.code_of(self._history.text[line], line, literal)
            if code.strip():
                return position
        return None

    def _blocks_around(self, version: int, position: int) -> tuple[Block, ...]:
        states = self._scan(version)
        if self._syntax.blocks != BY_BRACES:
            # The top of the stack is the line's own statement.
            return states[position + 1].context.stack[-2::-1]
        context = states[position].context
        text = self._history.text[self._history.versions[version].lines[position]]
        blocks = [block for block in reversed(context.stack) if block.kind != _BRACKET]
        if blocks and blocks[0].kind == _LABEL and _CASE_LABEL.match(text):
            del blocks[0]
        header = context.statement
        if header and header.kind in BRANCHES | CONDITIONS and _indent(text) > header.indent:
            blocks.insert(0, header)  # its body has no braces
        return tuple(blocks)

    def _scan_version(self, version: int) -> list[_State]:
        """The state before each line, and after the last."""
        lines = self._history.versions[version].lines
        return list(accumulate(lines, getitem, initial=self._state_for(_Context())))

    def _state_for(self, context: _Context) -> _State:
        state = self._states.get(context)
        if state is None:
            state = _State(context, self._advance)
            self._states[context] = state
        return state

    def _advance(self, context: _Context, line: int) -> _State:
        syntax = self._syntax
        text = self._history.text[line]
        code, literal = syntax.code_of(text, line, context.literal)
        code = code.strip()
        if syntax.has_preprocessor and (directive := _DIRECTIVE.match(code)):
            directives = _after_directive(context.directives, *directive.groups())
            context = context._replace(literal=literal, directives=directives)
        elif DISABLED in context.directives:
            return self._state_for(context)
        elif not code or syntax.blocks == NO_BLOCKS:
            if literal is not context.literal:
                context = context._replace(literal=literal)
        elif syntax.blocks == BY_BRACES:
            context = _after_braces(context, code, Block(line, OTHER, _indent(text)), literal)
        else:
            context = self._after_indented(context, code, line, literal)
        return self._state_for(context)

    def _after_indented(
        self, context: _Context, code: bytes, line: int, literal: OpenLiteral | None
    ) -> _Context:
        stack = context.stack
        if not (context.literal or context.open_brackets or context.is_continued):
            indent = _indent(self._history.text[line])
            if code.startswith(b"- "):  # YAML lets a list stand level with its key
                indent += 1
            while stack and stack[-1].indent >= indent:
                stack = stack[:-1]
            stack = (*stack[:_MAX_DEPTH], Block(line, block_kind(code), indent))
        open_brackets = context.open_brackets
        if self._syntax.brackets_join_lines:
            opened = len(code.translate(None, b")]}")) - len(code.translate(None, b"([{"))
            open_brackets = max(0, open_brackets + opened)
        return _Context(literal, stack, None, open_brackets, code.endswith(b"\\"))


@lru_cache(_RECENT_HEADERS)
def block_kind(header: bytes) -> str:
    """The kind of block that a statement opens, by its first words."""
    if control := _CONTROL.match(header):
        word = control[1].decode()
        return _SYNONYMS.get(word, word)
    return DEFINITION if _DEFINING.match(header) else OTHER


def _indent(text: bytes) -> int:
    spaced = text.expandtabs(8)
    return len(spaced) - len(spaced.lstrip())


def _after_directive(directives: tuple[str, ...], name: bytes, rest: bytes) -> tuple[str, ...]:
    if name in (b"if", b"ifdef", b"ifndef"):
        return (*directives[:_MAX_DEPTH], DISABLED if rest in (b"0", b"false") else "if")
    if name in (b"else", b"elif"):
        was_disabled = directives[-1:] == (DISABLED,)
        return (*directives[:-1], "if" if was_disabled else "else")
    return directives[:-1] if name == b"endif" else directives


def _after_braces(
    context: _Context, code: bytes, here: Block, literal: OpenLiteral | None
) -> _Context:
    """The context after a line of a language with braces. `here` has the line's id and indent."""
    stack = list(context.stack)
    statement = context.statement
    if not context.is_continued and not code.startswith(_CONTINUING_STARTS):
        statement = None
    if stack and stack[-1].kind in ("switch", _LABEL) and (label := _CASE_LABEL.match(code)):
        _close_label(stack)
        stack.append(here._replace(kind=_LABEL))
        code = code[label.end() :]
    is_after_brace = False
    for piece in _PUNCTUATION.split(code):
        piece = piece.strip()
        if not piece:
            continue
        if piece in (b"(", b"["):
            line, kind, indent, _ = statement or here
            if piece == b"(" and kind == OTHER:
                kind = _CALL
            stack.append(Block(line, _BRACKET, indent, kind))
            statement = None
        elif piece in (b")", b"]"):
            if stack and stack[-1].kind == _BRACKET:
                bracket = stack.pop()
                statement = Block(bracket.line, bracket.statement_kind, bracket.indent)
        elif piece == b"{":
            header = statement or here
            stack.append(header._replace(kind=DEFINITION) if header.kind == _CALL else header)
            statement = None
        elif piece == b"}":
            while stack and stack[-1].kind == _BRACKET:  # left open by mistake
                stack.pop()
            _close_label(stack)
            # The statement may go on, as when the braces held a function's return type.
            statement = stack.pop() if stack else None
        elif piece == b";":
            statement = None
        elif statement is None or (is_after_brace and not piece.startswith((b">", b"|", b"&"))):
            statement = Block(here.line, block_kind(piece), here.indent)
        is_after_brace = piece == b"}"
    if is_after_brace:
        statement = None
    is_continued = code.endswith(_CONTINUING_ENDS)
    kept = tuple(stack[-_MAX_DEPTH:])
    return _Context(literal, kept, statement, 0, is_continued, context.directives)


def _close_label(stack: list[Block]) -> None:
    """A `case` label lasts until the next one, or the end of its `switch`."""
    if stack and stack[-1].kind == _LABEL:
        stack.pop()
