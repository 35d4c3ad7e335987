"""Decides whether unchanged lines have come under another block, or into a string or comment.

An anchor stores little about what surrounds it, so the rest is read from the version of the file
that the record's writer saw.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from agentgit.anchors.line_hashes import line_key
from agentgit.anchors.source_tokens import Source
from agentgit.model.anchor import CONTEXT, Anchor
from agentgit.tracking.anchor_search import DISTINCT, Locator, Match, Pattern
from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.line_syntax import BY_INDENT, BY_WORDS, Syntax
from agentgit.tracking.surroundings import (
    BRANCHES,
    CONDITIONS,
    DEFINITION,
    DISABLED,
    WRAPPERS,
    Block,
    Scanner,
    Surroundings,
    block_kind,
)

OTHER_BLOCK = "its code moved to another block"
_NO_LONGER_LITERAL = "its code is no longer inside a string or comment"
_MAX_VERSIONS_SEARCHED = 200
_MAX_COPIES = 8
_RECENT_VERSIONS = 8
_IF_OR_ELIF = re.compile(rb"[}\s]*(?:el|els|else\s*)?if\b(.*)")
_ELSE_KEY = line_key(b"else:")


class Sighting(NamedTuple):
    """Where an anchor's lines stand in one version. Positions count from 0."""

    version: int
    span: range


class Finding(NamedTuple):
    """What the check found, and what that depends on."""

    reason: str = ""  # why the record is stale; empty if it is not
    version: int = 0  # the one that made it stale; otherwise the last one that was consulted
    is_reusable: bool = False  # it holds for as long as the present surroundings do
    watched_keys: Sequence[str] = ()  # of headers that have gone, and would matter if they returned


class SurroundingsCheck:
    """`source` is the newest version of the file."""

    def __init__(
        self, history: LineHistory, syntax: Syntax, locator: Locator, source: Source
    ) -> None:
        self._history = history
        self._syntax = syntax
        self._locator = locator
        self._source = source
        self._scanner = Scanner(history, syntax)

    def fingerprint(self, span: range) -> str:
        """A value that changes when the surroundings of a span of the newest version do."""
        around = self._scanner.surroundings(self._history.newest, span)
        lines = [block.line for block in around.blocks]
        kinds = [block.kind for block in around.blocks]
        if around.literal_line >= 0:
            lines.append(around.literal_line)
        keys = self._history.keys(lines)
        return f"{around.literal} {around.else_directives} {lines} {kinds} {keys}"

    def check(self, pattern: Pattern, match: Match, span: range, was_rewritten: bool) -> Finding:
        """Judge an anchor whose tokens stand unchanged at `span` in the newest version.

        `was_rewritten` says that its lines were moved or laid out anew since they were matched.
        """
        history = self._history
        anchor = pattern.anchor
        now = Sighting(history.newest, span)
        first_seen = self._sighting_of(match)
        # Code that is older than its record may have been put in a new block just before the
        # record was written. Its line number then shows which version the writer saw.
        is_uncertain = match.predates_record and not all(self._likeness(anchor, first_seen))
        last_consulted = match.version + 1 if is_uncertain else match.version
        then = self._writers_version(pattern, first_seen, last_consulted)
        reason = self._difference(then, now)
        is_reusable = not reason
        if reason and is_uncertain:
            then = self._writers_version(pattern, then, match.version + _MAX_VERSIONS_SEARCHED)
            reason = self._difference(then, now)
        if reason and not self._only_now_has_its_tokens(anchor, then, now):
            return Finding(reason, self._version_that_broke(pattern, then, now))

        has_other_parent = not self._has_stored_parent(anchor, then)
        if (was_rewritten or has_other_parent) and self._left_stored_block(anchor, span):
            return Finding(OTHER_BLOCK, self._version_that_rewrote(match, now))
        if reason := self._change_before_commit(anchor, now):
            return Finding(reason, match.version)
        old_headers = {block.line for block in self._surroundings(then).blocks}
        old_headers -= {block.line for block in self._surroundings(now).blocks}
        is_reusable = is_reusable and not has_other_parent
        return Finding("", last_consulted, is_reusable, history.keys(old_headers))

    def _surroundings(self, sighting: Sighting) -> Surroundings:
        return self._scanner.surroundings(sighting.version, sighting.span)

    def _first_line(self, sighting: Sighting) -> int:
        return self._history.versions[sighting.version].lines[sighting.span.start]

    def _sighting_of(self, match: Match) -> Sighting:
        found = match.found
        return self._sighting_between(match.version, found[0], found[-1])

    def _sighting_between(self, version: int, first_line: int, last_line: int) -> Sighting:
        lines = self._history.versions[version].lines
        start = lines.index(first_line)
        return Sighting(version, range(start, lines.index(last_line, start) + 1))

    def _find_again(self, pattern: Pattern, known: Sighting, version: int) -> Sighting | None:
        """The same lines in another version: by their ids, or else as the only such text."""
        history = self._history
        filled = history.versions[version].filled
        starts = list(islice(self._locator.occurrences(pattern.lines, version), _MAX_COPIES))
        if len(starts) > 1:
            first_line = self._first_line(known)
            starts = [filled.index(first_line)] if history.holds(version, first_line) else []
        if not starts or starts[0] + len(pattern.lines) > len(filled):
            return None
        last = starts[0] + len(pattern.lines) - 1
        return self._sighting_between(version, filled[starts[0]], filled[last])

    def _writers_version(self, pattern: Pattern, first: Sighting, last_version: int) -> Sighting:
        """The earliest sighting, up to `last_version`, that is most like what the anchor stores."""
        best = first
        for version in range(first.version + 1, min(last_version, self._history.newest) + 1):
            best_likeness = self._likeness(pattern.anchor, best)
            if all(best_likeness):
                break
            later = self._find_again(pattern, first, version)
            if later and self._likeness(pattern.anchor, later) > best_likeness:
                best = later
        return best

    def _likeness(self, anchor: Anchor, sighting: Sighting) -> tuple[bool, bool, bool]:
        """Whether its header, its text and its line number are those that the anchor stores."""
        history = self._history
        lines = history.versions[sighting.version].lines[sighting.span.start : sighting.span.stop]
        source = Source(history.path, [history.text[line] for line in lines])
        return (
            self._has_stored_parent(anchor, sighting),
            source.text_hash(range(len(lines))) == anchor.text_hash,
            sighting.span.start + 1 == anchor.start,
        )

    def _has_stored_parent(self, anchor: Anchor, sighting: Sighting) -> bool:
        indent, _, parent, _ = anchor.block
        if indent < 0:
            return True
        blocks = self._surroundings(sighting).blocks
        return parent == (self._history.keys([blocks[0].line])[0] if blocks else "")

    def _difference(self, then: Sighting, now: Sighting) -> str:
        """Why the lines mean something else `now` than they did `then`; empty if they do not."""
        if then == now:
            return ""
        history = self._history
        before = self._surroundings(then)
        after = self._surroundings(now)
        if before == after:
            return ""
        old_line = self._first_line(then)
        new_line = self._first_line(now)
        # A formatter may have joined its first line to the header, or to the opening quote.
        is_rewrapped = history.symbol[old_line] != history.symbol[new_line]
        if after.literal and after.literal != before.literal:
            return _inside(after.literal)
        if before.literal and not after.literal and not is_rewrapped:
            return _NO_LONGER_LITERAL
        if self._syntax.blocks == BY_WORDS and history.text[old_line] != history.text[new_line]:
            return ""  # it was reindented, so indentation says nothing about its blocks
        if after.else_directives != before.else_directives:
            return OTHER_BLOCK
        return OTHER_BLOCK if self._is_in_other_block(then, now, is_rewrapped) else ""

    def _is_in_other_block(self, then: Sighting, now: Sighting, is_rewrapped: bool) -> bool:
        before = self._surroundings(then).blocks
        after = self._with_old_ifs(self._surroundings(now).blocks, before, now.version)
        if _count(after, BRANCHES) - _count(before, BRANCHES):
            return True
        if _count(before, BRANCHES) - _count(after, BRANCHES) and not is_rewrapped:
            return True
        if self._scanner.starts_definition(then.version, then.span):
            # A function may move or be wrapped. Only its indentation can give it to another class.
            by_indent = self._syntax.blocks == BY_INDENT
            return by_indent and self._left_a_block(before[:1], after, then, now)
        inner_before = _within_definition(before)
        inner_after = _within_definition(after)
        if _count(inner_after, CONDITIONS) - _count(inner_before, CONDITIONS):
            return True
        if is_rewrapped and self._syntax.blocks != BY_INDENT:
            return False
        if _count(inner_before, CONDITIONS | WRAPPERS) - _count(inner_after, CONDITIONS | WRAPPERS):
            return True
        if self._left_a_block(inner_before, after, then, now):
            return True
        older = [b for b in inner_after if self._history.added_in[b.line] <= then.version]
        return bool(self._missing_from(before, older))

    def _with_old_ifs(
        self, after: Sequence[Block], before: Sequence[Block], version: int
    ) -> list[Block]:
        """An `if` that became an `elif` with the same condition, or back, is the same block."""
        history = self._history
        edited: dict[bytes, Block] = {}
        for block in before:
            found = _IF_OR_ELIF.match(history.text[block.line])
            if found and not history.holds(version, block.line):
                edited[found[1]] = block
        blocks = []
        for block in after:
            found = _IF_OR_ELIF.match(history.text[block.line])
            blocks.append(edited.get(found[1], block) if found else block)
        return blocks

    def _left_a_block(
        self, before: Sequence[Block], after: Sequence[Block], then: Sighting, now: Sighting
    ) -> bool:
        """Whether a header no longer encloses the lines, though it is still in the file.

        One that is no longer anywhere was edited, as when a function is renamed.
        """
        history = self._history
        old_symbols = history.versions[then.version].symbols
        new_symbols = history.versions[now.version].symbols
        for block in self._missing_from(after, before):
            symbol = history.symbol[block.line]
            is_elsewhere = symbol in new_symbols and old_symbols.count(symbol) == 1
            if is_elsewhere or history.holds(now.version, block.line):
                return True
        return False

    def _missing_from(self, blocks: Sequence[Block], wanted: Sequence[Block]) -> list[Block]:
        """Those of `wanted` whose header is not among `blocks`. A mere `if (` identifies none."""
        history = self._history
        present = {history.symbol[block.line] for block in blocks}
        missing = []
        for block in wanted:
            symbol = history.symbol[block.line]
            header = history.text[block.line].strip()
            is_vague = history.weight[symbol] < DISTINCT and header.endswith(b"(")
            if symbol not in present and not is_vague and header != b"{":
                missing.append(block)
        return missing

    def _only_now_has_its_tokens(self, anchor: Anchor, then: Sighting, now: Sighting) -> bool:
        """Whether the anchor's own hash shows that it was made inside today's string or comment."""
        if self._surroundings(then).literal == self._surroundings(now).literal:
            return False
        if self._source.tokens_hash(now.span) != anchor.tokens_hash:
            return False
        return self._history.source(then.version).tokens_hash(then.span) != anchor.tokens_hash

    def _change_before_commit(self, anchor: Anchor, now: Sighting) -> str:
        """A change that no version shows, since the first to hold the lines has it already."""
        around = self._surroundings(now)
        if around.literal_line >= 0 and anchor.tokens_hash:
            is_exact = self._source.text_hash(now.span) == anchor.text_hash
            if is_exact and self._source.tokens_hash(now.span) != anchor.tokens_hash:
                return _inside(around.literal)
        if not around.blocks or around.blocks[0].kind not in BRANCHES:
            return ""
        # The anchor's neighbours are all still there, but with an `else` among them.
        history = self._history
        header = around.blocks[0].line
        lines = history.versions[now.version].lines[max(0, now.span.start - 8) : now.span.start]
        above = [line for line in lines if history.text[line].strip()][-CONTEXT - 1 :]
        if header not in above[1:] or history.keys([header])[0] in anchor.before:
            return ""
        above.remove(header)
        return OTHER_BLOCK if history.keys(above) == anchor.before else ""

    def _left_stored_block(self, anchor: Anchor, span: range) -> bool:
        """Where indentation is syntax, judge by the header and the sibling that the anchor has."""
        indent, depth, parent, sibling = anchor.block
        source = self._source
        if indent < 0 or (position := source.first_statement(span)) is None:
            return False
        headers = [source.lines[header] for header in source.outline(position).headers]
        keys = [line_key(header) for header in headers]
        if sibling and sibling != parent and sibling in keys:
            return True
        if parent and parent not in keys:
            # A header that was only edited or rewrapped is no longer anywhere.
            is_else = _ELSE_KEY in (parent, *keys[:1])
            return is_else or len(keys) < depth or parent in source.keys
        if (depth and not parent) or block_kind(source.lines[position]) == DEFINITION:
            return False
        for header in headers[: keys.index(parent)] if parent else headers:
            kind = block_kind(header)
            if kind == DEFINITION:
                break
            if kind in BRANCHES | CONDITIONS:
                return True
        return False

    def _version_that_broke(self, pattern: Pattern, then: Sighting, now: Sighting) -> int:
        """The version after the last one in which the surroundings were as they should be."""

        def is_broken(version: int) -> bool:
            sighting = self._find_again(pattern, now, version)
            return sighting is not None and bool(self._difference(then, sighting))

        sound = then.version
        broken = now.version
        while broken - sound > 1:
            is_recent = now.version - broken < _RECENT_VERSIONS
            version = broken - 1 if is_recent else (sound + broken) // 2
            if is_broken(version):
                broken = version
            else:
                sound = version
        return broken

    def _version_that_rewrote(self, match: Match, now: Sighting) -> int:
        history = self._history
        lines = history.versions[now.version].lines[now.span.start : now.span.stop]
        return max(match.version, history.added_in[max(lines)])


def _inside(literal: str) -> str:
    if literal == DISABLED:
        return "its code is now under #if 0"
    return f"its code is now inside a {literal}"


def _count(blocks: Sequence[Block], kinds: frozenset[str]) -> Counter[str]:
    return Counter(block.kind for block in blocks if block.kind in kinds)


def _within_definition(blocks: Sequence[Block]) -> Sequence[Block]:
    """The blocks as far out as the innermost function or class, which is among them."""
    for depth, block in enumerate(blocks, 1):
        if block.kind == DEFINITION:
            return blocks[:depth]
    return blocks
