"""Making anchors."""

import os
import re
import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

from agentgit.anchors.line_hashes import (
    DISTINCTIVE_LENGTH,
    digest,
    split_lines,
    without_layout,
    without_spacing,
)
from agentgit.anchors.source_tokens import Source
from agentgit.errors import AgentGitError
from agentgit.git.ignored_files import is_ignored
from agentgit.git.objects import read_blob
from agentgit.model.anchor import CONTEXT, MAX_ANCHOR_LINES, SCHEME, WITHHELD
from agentgit.model.ids import RepoPath, printable
from agentgit.model.record import Json
from agentgit.model.redact import Redactor
from agentgit.workspace.workspace import Workspace

MAX_ANCHORED_BYTES = 8 << 20
_LINES_PER_SEARCH_KEY = 5
_MAX_LOOKALIKES = 2000


class TypedPlace(NamedTuple):
    """`PATH[:A[-B]]`, taken apart."""

    path: str  # as it was typed
    span: range | None  # counted from 0


class Anchorer:
    """Makes anchors in one version of a file.

    A span counts all lines from 0. A position counts only those that are not blank.
    """

    def __init__(self, path: str, lines: list[bytes], redactor: Redactor) -> None:
        source = Source(path, lines)
        self._prepare(path, source, secret_lines(source, redactor))

    @classmethod
    def of_source(cls, path: str, source: Source, secret: set[int]) -> "Anchorer":
        """For a caller that already knows which lines hold a secret."""
        anchorer = cls.__new__(cls)
        anchorer._prepare(path, source, secret)
        return anchorer

    def _prepare(self, path: str, source: Source, secret: set[int]) -> None:
        self._path = printable(path)
        self._source = source
        self._secret_lines = secret
        keys = source.keys
        self._filled = list(compress(count(), keys))
        self._keys = list(filter(None, keys))
        for line in secret:
            if keys[line]:
                self._keys[bisect_left(self._filled, line)] = WITHHELD
        self._key_counts = Counter(self._keys)

    def whole_file(self) -> Json:
        if self._secret_lines:
            return unmeasured_anchor(self._path, "the file holds a secret, so it was not hashed")
        span = range(len(self._source.lines))
        hashes = {"text": self._source.text_hash(span), "tokens": self._source.tokens_hash(span)}
        return {"scheme": SCHEME, "path": self._path, **hashes}

    def span(self, span: range, with_meaning: bool = True) -> Json | None:
        """An anchor on some lines; None if all are blank. Authorship needs no hash of meaning."""
        first = bisect_left(self._filled, span.start)
        stop = bisect_left(self._filled, span.stop)
        if first == stop:
            return None
        trimmed = range(self._filled[first], self._filled[stop - 1] + 1)
        anchor: Json = {
            "scheme": SCHEME,
            "path": self._path,
            "start": trimmed.start + 1,
            "lines": " ".join(self._keys[first:stop]),
            "before": " ".join(self._keys[max(0, first - CONTEXT) : first]),
            "after": " ".join(self._keys[stop : stop + CONTEXT]),
            "keys": " ".join(self._search_keys(first, stop)),
            "pad_before": trimmed.start - span.start,
            "pad_after": span.stop - trimmed.stop,
        }
        anchor = {name: value for name, value in anchor.items() if value}
        if (rival := self._context_of_best_lookalike(first, stop)) >= 0:
            anchor["rival"] = rival
        if not self._secret_lines.isdisjoint(trimmed):
            return anchor | {"unmeasured": "a line holds a secret, so it was not hashed"}
        unwrapped = without_layout(b"".join(self._source.lines[trimmed.start : trimmed.stop]))
        anchor |= {"flow": digest(unwrapped), "flow_length": len(unwrapped)}
        if with_meaning:
            anchor |= self._meaning(trimmed)
        return anchor

    def _meaning(self, span: range) -> Json:
        """The fields by which a change of meaning is told from one of layout."""
        source = self._source
        meaning: Json = {"text": source.text_hash(span), "tokens": source.tokens_hash(span)}
        first = source.first_statement(span) if source.language.indentation else None
        if first is None:
            return meaning
        headers, sibling = source.outline(first)
        meaning |= {"indent": source.indent(first), "depth": len(headers)}
        if headers and headers[0] not in self._secret_lines:
            meaning["parent"] = source.keys[headers[0]]
        if sibling is not None and sibling not in self._secret_lines:
            meaning["sibling"] = source.keys[sibling]
        return meaning

    def _search_keys(self, first: int, stop: int) -> list[str]:
        """The hashes by which the index finds the anchor if its lines move to another file."""
        keys = self._longest_keys(range(first, stop), 2)
        for start in range(first, stop, _LINES_PER_SEARCH_KEY):
            keys += self._longest_keys(range(start, min(stop, start + _LINES_PER_SEARCH_KEY)), 1)
        around = range(max(0, first - CONTEXT), min(len(self._keys), stop + CONTEXT))
        return list(dict.fromkeys(keys or self._longest_keys(around, 2)))

    def _longest_keys(self, positions: range, count: int) -> list[str]:
        by_length = []
        for position in positions:
            length = len(without_spacing(self._source.lines[self._filled[position]]))
            if length >= DISTINCTIVE_LENGTH and self._keys[position] != WITHHELD:
                by_length.append((length, self._keys[position]))
        return [key for _, key in sorted(by_length, reverse=True)[:count]]

    def _context_of_best_lookalike(self, first: int, stop: int) -> int:
        """The most neighbours that a copy of these lines shares with them; -1 with no copy."""
        rarest = min(self._key_counts[key] for key in self._keys[first:stop])
        if rarest > _MAX_LOOKALIKES:
            return 2 * CONTEXT
        if rarest == 1 or not self._has_copy(range(first, stop), 0, 0):
            return -1
        best = 0
        for above in range(min(CONTEXT, first) + 1):
            for below in range(max(0, best - above + 1), min(CONTEXT, len(self._keys) - stop) + 1):
                if not self._has_copy(range(first, stop), above, below):
                    break
                best = above + below
        return best

    def _has_copy(self, own: range, above: int, below: int) -> bool:
        """Whether some lines stand elsewhere too, with so many of their neighbours."""
        symbols = self._symbols
        span = range(own.start - above, own.stop + below)
        neighbours = (*range(span.start, own.start), *range(own.stop, span.stop))
        if withheld := {n for n in neighbours if self._keys[n] == WITHHELD}:  # they match any line
            pattern = "".join("." if n in withheld else re.escape(symbols[n]) for n in span)
            copies = re.finditer(f"(?s)(?={pattern})", symbols)
            return any(copy.start() != span.start for copy in copies)
        sought = symbols[span.start : span.stop]
        return symbols.find(sought) < span.start or symbols.find(sought, span.start + 1) >= 0

    @cached_property
    def _symbols(self) -> str:
        """One character for each line that is not blank, so that `str.find` can look for lines."""
        symbol_of = {key: chr(min(n, sys.maxunicode)) for n, key in enumerate(self._key_counts)}
        return "".join(map(symbol_of.__getitem__, self._keys))


def secret_lines(source: Source, redactor: Redactor) -> set[int]:
    """The lines, counted from 0, that hold any part of a secret."""
    numbers: set[int] = set()
    for secret in redactor.find(source.text):
        first = bisect_right(source.offsets, secret.start) - 1
        numbers.update(range(first, bisect_right(source.offsets, secret.end)))
    return numbers


def unmeasured_anchor(path: str, why: str) -> Json:
    """An anchor that names a file but has no hashes, and says why."""
    return {"scheme": SCHEME, "path": printable(path), "unmeasured": why}


def anchor_at(workspace: Workspace, place: str) -> Json:
    """An anchor for `PATH[:A[-B]]`, in the working file (in a bare repository, HEAD's)."""
    repo = workspace.repo
    typed, span = split_place(workspace, place)
    path = repo.relative(typed)
    data = _content(workspace, path, typed)
    if isinstance(data, str):
        if span:
            raise AgentGitError(f"{typed} has no lines, since {data}; use --at {typed}")
        return unmeasured_anchor(path, data)
    if len(data) > MAX_ANCHORED_BYTES:
        return unmeasured_anchor(path, "the file is over 8 MiB, so it was not hashed")
    if (lines := split_lines(data)) is None:
        if span:
            raise AgentGitError(f"{typed} is binary, so it has no lines; use --at {typed}")
        return unmeasured_anchor(path, "the file is binary, so it was not hashed")
    if span and span.stop > len(lines):
        raise AgentGitError(f"{typed} has only {len(lines)} lines; choose lines within it")
    if is_ignored(repo, path):
        return unmeasured_anchor(path, "the file is ignored, so it was not hashed")
    anchorer = Anchorer(path, lines, workspace.redactor)
    anchor = anchorer.span(span) if span else anchorer.whole_file()
    if anchor is None:
        raise AgentGitError(f"{place} is blank; choose lines that hold text")
    return anchor


def split_place(workspace: Workspace, place: str) -> TypedPlace:
    """Take `PATH[:A[-B]]` or `PATH::NAME` apart, unless a file has that very name."""
    if "::" in place[1:] and not os.path.lexists(os.path.join(workspace.repo.cwd, place)):
        return _named_place(workspace, place)
    typed, _, numbers = place.rpartition(":")
    first, _, last = numbers.replace(",", "-").partition("-")
    digits = all(n.isdecimal() and len(n) < 10 for n in (first, last or first))
    if not typed or not digits or os.path.lexists(os.path.join(workspace.repo.cwd, place)):
        return TypedPlace(place, None)
    span = range(int(first) - 1, int(last or first))
    if not span or span.start < 0:
        raise AgentGitError(f"{place} is not a range of lines; count from 1, as in {typed}:10-20")
    if len(span) > MAX_ANCHOR_LINES:
        raise AgentGitError(f"{place} is over {MAX_ANCHOR_LINES} lines; use --at {typed}")
    return TypedPlace(typed, span)


def _named_place(workspace: Workspace, place: str) -> TypedPlace:
    # Imported late: a write has little time, and most places are given by their lines.
    from agentgit.anchors.definitions import definition_lines

    typed, _, name = place.partition("::")
    name = name.strip().removesuffix("()")
    if not name or "" in name.replace("::", ".").split("."):
        raise AgentGitError(f"{place} names nothing; write it like {typed}::Cart.total")
    data = _content(workspace, workspace.repo.relative(typed), typed)
    lines = split_lines(data) if isinstance(data, bytes) else None
    if lines is None or len(data) > MAX_ANCHORED_BYTES:
        raise AgentGitError(f"{typed} is not a text file of up to 8 MiB; use --at {typed}")
    span = definition_lines(typed, lines, name)
    if len(span) > MAX_ANCHOR_LINES:
        raise AgentGitError(f"{place} is over {MAX_ANCHOR_LINES} lines; use --at {typed}")
    return TypedPlace(typed, span)


def _content(workspace: Workspace, path: RepoPath, typed: str) -> bytes | str:
    """The file's bytes, or why it has none."""
    if path in workspace.unsaved:
        return workspace.unsaved[path]
    root = workspace.repo.root
    if root:
        file = os.path.join(root, path)
        if os.path.islink(file):
            return "it is a symbolic link"
        if os.path.isdir(file):
            return "it is a folder"
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                return opened.read(MAX_ANCHORED_BYTES + 1)
    if (committed := read_blob(workspace.repo, f"HEAD:{path}")) is None:
        raise AgentGitError(f"there is no file {typed}; give --at a path from the current folder")
    return "the file is not in the worktree" if root else committed
