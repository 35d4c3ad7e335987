"""Turning another tool's line numbers at a commit into anchors, which outlive the commit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from agentgit.anchors.create import Anchorer
from agentgit.anchors.line_hashes import split_lines
from agentgit.anchors.line_ranges import runs
from agentgit.authorship.written_lines import MAX_FILE_BYTES
from agentgit.formats.items import NothingToImportError, key_of
from agentgit.git.commit_details import Commit
from agentgit.git.history import changed_files
from agentgit.git.line_diff import changed_ranges
from agentgit.git.objects import read_blob, read_blobs
from agentgit.git.repo import Repo
from agentgit.model.anchor import MAX_ANCHOR_LINES
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.record import Json
from agentgit.model.times import stamp
from agentgit.workspace.workspace import Workspace

NO_COMMIT = "its commit is not in this clone"
NO_LINES = "it credits no line to an agent"


class Claim(NamedTuple):
    """Lines of one commit that one session wrote: zero-based spans, by path."""

    writer: Json
    spans: dict[str, list[range]]


def text_files(repo: Repo, commit: str, paths: Iterable[str]) -> Iterator[tuple[str, list[bytes]]]:
    """Those of `paths` that are text files of a bearable size in the commit, with their lines."""
    names = sorted(set(paths) - {""})
    blobs = read_blobs(repo, [f"{commit}:{name}" for name in names], MAX_FILE_BYTES)
    for path, data in zip(names, blobs, strict=True):
        if data and (lines := split_lines(data)):
            yield path, lines


@lru_cache(maxsize=32)
def anchorer_for(workspace: Workspace, path: str, lines: tuple[bytes, ...]) -> Anchorer:
    """Making one searches the file for secrets, and many items may name the same file."""
    return Anchorer(path, list(lines), workspace.redactor)


def changes(
    workspace: Workspace, commit: Commit, claims: Sequence[Claim]
) -> tuple[list[Json], str]:
    """The `change` entries for some claims, and what of them was left behind.

    Only lines that the commit added are credited. Real sources also claim what a merge brought,
    and the whole of a file that was only renamed.
    """
    claimed: dict[str, list[int]] = {}
    for number, claim in enumerate(claims):
        for path in claim.spans:
            claimed.setdefault(path, []).append(number)
    anchors: list[list[Json]] = [[] for _ in claims]
    unfit, claims_older_lines = set(claimed), False
    parents = [_Parent(workspace.repo, parent, commit.id) for parent in commit.parents]
    for path, lines in text_files(workspace.repo, commit.id, claimed):
        unfit.remove(path)
        added = set(range(len(lines))).intersection(*(p.lacks(path, lines) for p in parents))
        anchorer = cache(partial(anchorer_for, workspace, path, tuple(lines)))  # if it is needed
        for number in claimed[path]:
            for span in _merged(claims[number].spans[path]):
                if span.stop > len(lines) + 1:  # some tools count a last, empty line
                    unfit.add(path)
                named = range(span.start, min(span.stop, len(lines)))
                claims_older_lines |= any(lines[n].strip() for n in named if n not in added)
                for own in runs([n for n in named if n in added]):
                    anchors[number] += _anchors(anchorer(), own)
    entries = [
        entry
        for claim, found in zip(claims, anchors, strict=True)
        for entry in change_entries(commit, claim.writer, found)
    ]
    if not entries and unfit:
        raise NothingToImportError("its lines are not in its commit")
    if not entries:
        older = "its commit did not add the lines that it names"
        raise NothingToImportError(older if claims_older_lines else NO_LINES)
    if unfit:
        return entries, "some of its lines are not in its commit, or are in a file over 1 MiB"
    older = "its commit did not add some of the lines that it names"
    return entries, older if claims_older_lines else ""


class _Parent:
    def __init__(self, repo: Repo, commit: str, child: str) -> None:
        self._repo, self._commit, self._child = repo, commit, child

    def lacks(self, path: str, lines: list[bytes]) -> set[int]:
        """Which of the child's lines are new to this parent."""
        data = self._read(path)
        if data is None and (former := self._former_names.get(path)):
            data = self._read(former)
        before = split_lines(data or b"") or []
        return {n for _, added in changed_ranges(before, lines) for n in added}

    def _read(self, path: str) -> bytes | None:
        return read_blob(self._repo, f"{self._commit}:{path}", MAX_FILE_BYTES)

    @cached_property
    def _former_names(self) -> dict[str | None, str | None]:
        if not self._repo.resolve(self._commit):  # past the edge of a shallow clone
            return {}
        return {new: old for old, new in changed_files(self._repo, self._commit, self._child)}


def _anchors(anchorer: Anchorer, span: range) -> Iterator[Json]:
    for start in range(0, len(span), MAX_ANCHOR_LINES):
        if anchor := anchorer.span(span[start : start + MAX_ANCHOR_LINES], with_meaning=False):
            yield anchor


def _merged(spans: Iterable[range]) -> list[range]:
    """The same lines, as spans that neither overlap nor touch."""
    apart: list[range] = []
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        if apart and span.start <= apart[-1].stop:
            apart[-1] = range(apart[-1].start, max(apart[-1].stop, span.stop))
        else:
            apart.append(span)
    return apart


def change_entries(commit: Commit, writer: Mapping[str, object], anchors: list[Json]) -> list[Json]:
    """As many entries as the anchors need."""
    parts: dict[int, list[Json]] = {}
    size = 0
    for anchor in anchors:
        size += len(ascii(anchor))
        parts.setdefault(size // (MAX_RECORD_BYTES // 2), []).append(anchor)
    common = {"kind": "change", "provisional": True, "time": stamp(commit.time)}
    common |= {"commit": commit.id, "head": next(iter(commit.parents), None)}
    common |= {"author": commit.author, "run": key_of(str(writer["session"]))}
    common |= {name: value for name, value in writer.items() if value}
    return [common | {"summary": _summary(part), "anchors": part} for part in parts.values()]


def _summary(anchors: list[Json]) -> str:
    lines = sum(anchor["lines"].count(" ") + 1 for anchor in anchors)
    return f"Wrote {lines} line(s) in {len({anchor['path'] for anchor in anchors})} file(s)"
