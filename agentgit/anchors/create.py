"""Making anchors."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right

from agentgit.anchors.line_hashes import TELLING, bare, digest, flowed, split_lines
from agentgit.anchors.source_tokens import Source
from agentgit.errors import AgentGitError
from agentgit.git.objects import read_blob
from agentgit.model.anchor import CONTEXT, MAX_ANCHOR_LINES, SCHEME, WITHHELD
from agentgit.model.ids import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgit.model.record import Json
    from agentgit.model.redact import Redactor
    from agentgit.workspace.workspace import Workspace

MAX_ANCHORED_BYTES = 8 << 20
_LINES_PER_KEY = 5
_MOST_RIVALS = 2000


class Anchorer:
    """Makes anchors in one version of a file."""

    def __init__(self, path: str, lines: list[bytes], redactor: Redactor) -> None:
        self._path, self._source = printable(path), Source(path, lines)
        self._filled = [n for n, line in enumerate(lines) if line.strip()]
        self._secret: set[int] = set()
        for secret in redactor.find(self._source.text):
            first, last = (
                bisect_right(self._source.offsets, at) for at in (secret.start, secret.end)
            )
            self._secret.update(range(first - 1, last))
        keys = self._source.keys
        self._keys = [WITHHELD if n in self._secret else keys[n] for n in self._filled]
        self._places: dict[str, list[int]] = {}
        for place, key in enumerate(self._keys):
            self._places.setdefault(key, []).append(place)

    def whole_file(self) -> Json:
        if self._secret:
            return unmeasured_anchor(self._path, "the file holds a secret, so it was not hashed")
        span = range(len(self._source.lines))
        hashes = {"text": self._source.text_hash(span), "tokens": self._source.tokens_hash(span)}
        return {"scheme": SCHEME, "path": self._path, **hashes}

    def span(self, span: range, with_meaning: bool = True) -> Json | None:
        """An anchor on some lines; None if all are blank. Authorship needs no hash of meaning."""
        first, stop = bisect_left(self._filled, span.start), bisect_left(self._filled, span.stop)
        if first == stop:
            return None
        tight = range(self._filled[first], self._filled[stop - 1] + 1)
        anchor: Json = {
            "scheme": SCHEME,
            "path": self._path,
            "start": tight.start + 1,
            "lines": " ".join(self._keys[first:stop]),
            "before": " ".join(self._keys[max(0, first - CONTEXT) : first]),
            "after": " ".join(self._keys[stop : stop + CONTEXT]),
            "keys": " ".join(self._search_keys(first, stop)),
            "pad_before": tight.start - span.start,
            "pad_after": span.stop - tight.stop,
        }
        anchor = {name: value for name, value in anchor.items() if value}
        if (rival := self._best_rival(first, stop)) >= 0:
            anchor["rival"] = rival
        if not self._secret.isdisjoint(tight):
            return anchor | {"unmeasured": "a line holds a secret, so it was not hashed"}
        flow = flowed(b"".join(self._source.lines[tight.start : tight.stop]))
        anchor |= {"flow": digest(flow), "flow_length": len(flow)}
        return anchor | self._meaning(tight) if with_meaning else anchor

    def _meaning(self, span: range) -> Json:
        source = self._source
        meaning: Json = {"text": source.text_hash(span), "tokens": source.tokens_hash(span)}
        if source.language.indentation and (first := source.first_statement(span)) is not None:
            headers, sibling = source.outline(first)
            meaning |= {"indent": source.indent(first), "depth": len(headers)}
            for name, line in (("parent", headers[0] if headers else None), ("sibling", sibling)):
                if line is not None and line not in self._secret:
                    meaning[name] = source.keys[line]
        return meaning

    def _search_keys(self, first: int, stop: int) -> list[str]:
        def longest(places: range, count: int) -> list[str]:
            weighed = [
                (len(bare(self._source.lines[self._filled[p]])), self._keys[p]) for p in places
            ]
            telling = [pair for pair in weighed if pair[0] >= TELLING and pair[1] != WITHHELD]
            return [key for _, key in sorted(telling, reverse=True)[:count]]

        keys = longest(range(first, stop), 2)
        for start in range(first, stop, _LINES_PER_KEY):
            keys += longest(range(start, min(stop, start + _LINES_PER_KEY)), 1)
        around = range(max(0, first - CONTEXT), min(len(self._keys), stop + CONTEXT))
        return list(dict.fromkeys(keys or longest(around, 2)))

    def _best_rival(self, first: int, stop: int) -> int:
        keys, own = self._keys, self._keys[first:stop]
        before, after = keys[max(0, first - CONTEXT) : first], keys[stop : stop + CONTEXT]
        rarest = min(range(len(own)), key=lambda n: len(self._places[own[n]]))
        places = self._places[own[rarest]]
        if len(places) > _MOST_RIVALS:
            return 2 * CONTEXT
        starts = (place - rarest for place in places if rarest <= place != first + rarest)
        scores = (
            sum(shared_context(keys, range(start, start + len(own)), before, after))
            for start in starts
            if keys[start : start + len(own)] == own
        )
        return max(scores, default=-1)


def shared_context(
    keys: Sequence[str], span: range, before: Sequence[str], after: Sequence[str]
) -> tuple[int, int]:
    """How many lines above and below `span` are as expected. An edge of the file fills a side."""
    above = keys[max(0, span.start - CONTEXT) : span.start][::-1]
    return _agreeing(above, before[::-1]), _agreeing(keys[span.stop : span.stop + CONTEXT], after)


def _agreeing(found: Sequence[str], expected: Sequence[str]) -> int:
    for count, (one, other) in enumerate(zip(found, expected, strict=False)):
        if one != other and other != WITHHELD:
            return count
    return CONTEXT if len(found) == len(expected) else min(len(found), len(expected))


def unmeasured_anchor(path: str, why: str) -> Json:
    return {"scheme": SCHEME, "path": printable(path), "unmeasured": why}


def anchor_at(workspace: Workspace, place: str) -> Json:
    """An anchor for `PATH[:A[-B]]`, in the working file (in a bare repository, HEAD's)."""
    repo = workspace.repo
    typed, span = split_place(workspace, place)
    path = repo.relative(typed)
    ignoring = repo.start("--no-literal-pathspecs", "check-ignore", "-q", f"./{path}")
    try:
        data = _content(workspace, path, typed)
    finally:
        ignored = not ignoring.finish().code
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
    if ignored:
        return unmeasured_anchor(path, "the file is ignored, so it was not hashed")
    anchorer = Anchorer(path, lines, workspace.redactor)
    if anchor := anchorer.span(span) if span else anchorer.whole_file():
        return anchor
    raise AgentGitError(f"{place} is blank; choose lines that hold text")


def split_place(workspace: Workspace, place: str) -> tuple[str, range | None]:
    """`PATH[:A[-B]]` as the path and a zero-based span. A file whose name looks so comes first."""
    typed, _, numbers = place.rpartition(":")
    first, _, last = numbers.replace(",", "-").partition("-")
    digits = all(n.isdecimal() and len(n) < 10 for n in (first, last or first))
    if not typed or not digits or os.path.lexists(os.path.join(workspace.repo.cwd, place)):
        return place, None
    span = range(int(first) - 1, int(last or first))
    if not span or span.start < 0:
        raise AgentGitError(f"{place} is not a range of lines; count from 1, as in {typed}:10-20")
    if len(span) > MAX_ANCHOR_LINES:
        raise AgentGitError(f"{place} is over {MAX_ANCHOR_LINES} lines; use --at {typed}")
    return typed, span


def _content(workspace: Workspace, path: str, typed: str) -> bytes | str:
    """The file's bytes, or why it has none."""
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
