"""Turns another tool's line numbers at a commit into anchors, which outlive the commit."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from agentgit.anchors.create import Anchorer
from agentgit.anchors.line_hashes import split_lines
from agentgit.anchors.line_ranges import as_ranges
from agentgit.anchors.many_versions import ManyVersions
from agentgit.authorship.working_files import MAX_FILE_BYTES
from agentgit.formats.import_items import NothingToImportError, key_of
from agentgit.git.commit_details import Commit
from agentgit.git.history import changed_files
from agentgit.git.line_diff import changed_ranges
from agentgit.git.objects import look_up, read_blob
from agentgit.git.repo import Repo
from agentgit.model.anchor import MAX_ANCHOR_LINES
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.ids import CommitId, RepoPath
from agentgit.model.record import Json
from agentgit.model.times import stamp
from agentgit.workspace.workspace import Workspace

NO_COMMIT = "its commit is not in this clone"
NO_LINES = "it credits no line to an agent"
_ANCHOR_BYTES_IN_ENTRY = MAX_RECORD_BYTES // 2


class Claim(NamedTuple):
    """The lines of one commit that one session is said to have written."""

    writer: Json  # the fields that name it in a record
    spans: dict[RepoPath, list[range]]  # zero-based


class Credit(NamedTuple):
    entries: list[Json]  # of the kind `change`
    caveat: str  # what part of the claims was left out


def credit_claims(workspace: Workspace, commit: Commit, claims: Sequence[Claim]) -> Credit:
    """Credits only the lines that the commit added.

    Real sources also claim what a merge brought, and the whole of a file that was only renamed.
    """
    claims_by_path: dict[RepoPath, list[int]] = {}  # positions in `claims`
    for position, claim in enumerate(claims):
        for path in claim.spans:
            claims_by_path.setdefault(path, []).append(position)
    anchors: list[list[Json]] = [[] for _ in claims]
    paths_with_missing_lines = set(claims_by_path)
    claims_older_lines = False
    blobs = _blobs_at(workspace.repo, commit.id, sorted(filter(None, claims_by_path)))
    parents = [_Parent(workspace.repo, parent, commit.id, list(blobs)) for parent in commit.parents]
    for path, blob in blobs.items():
        lines = text_lines(workspace.repo, blob)
        if not lines:
            continue
        paths_with_missing_lines.remove(path)
        file = _CommittedFile(path, blob, lines, parents)
        added: list[tuple[int, range]] = []
        for position in claims_by_path[path]:
            for span in _merge_spans(claims[position].spans[path]):
                if span.stop > len(lines) + 1:  # some tools count a last, empty line
                    paths_with_missing_lines.add(path)
                claims_older_lines = claims_older_lines or file.has_older_lines(span)
                added += [(position, piece) for piece in file.added_in(span)]
        if not added:
            continue
        anchorer = _versions(workspace).anchorer(path, lines, [piece for _, piece in added])
        for position, piece in added:
            if anchor := anchorer.span(piece, with_meaning=False):
                anchors[position].append(anchor)
    entries = []
    for claim, claim_anchors in zip(claims, anchors, strict=True):
        entries += change_entries(commit, claim.writer, claim_anchors)
    return _with_caveat(entries, bool(paths_with_missing_lines), claims_older_lines)


def _with_caveat(entries: list[Json], missing_lines: bool, older_lines: bool) -> Credit:
    if not entries:
        if missing_lines:
            raise NothingToImportError("its lines are not in its commit")
        if older_lines:
            raise NothingToImportError("its commit did not add the lines that it names")
        raise NothingToImportError(NO_LINES)
    caveat = ""
    if missing_lines:
        caveat = "some of its lines are not in its commit, or are in a file over 1 MiB"
    elif older_lines:
        caveat = "its commit did not add some of the lines that it names"
    return Credit(entries, caveat)


def change_entries(commit: Commit, writer: Json, anchors: list[Json]) -> list[Json]:
    """Returns as many `change` entries as it takes to hold the anchors."""
    groups: dict[int, list[Json]] = {}
    size = 0
    for anchor in anchors:
        size += len(ascii(anchor))
        groups.setdefault(size // _ANCHOR_BYTES_IN_ENTRY, []).append(anchor)
    common = {
        "kind": "change",
        "provisional": True,
        "time": stamp(commit.time),
        "commit": commit.id,
        "head": commit.parents[0] if commit.parents else None,
        "author": commit.author,
        "run": key_of(writer["session"]),
    }
    common |= {name: value for name, value in writer.items() if value}
    return [common | {"summary": _summary(group), "anchors": group} for group in groups.values()]


def text_lines(repo: Repo, name: str) -> list[bytes]:
    """Returns the lines of a blob id or `COMMIT:PATH`; none unless it is text of up to 1 MiB."""
    return split_lines(read_blob(repo, name, MAX_FILE_BYTES) or b"") or []


@lru_cache(maxsize=1)
def _versions(workspace: Workspace) -> ManyVersions:
    return ManyVersions(workspace.redactor)


@lru_cache(maxsize=32)
def anchorer_for(workspace: Workspace, path: RepoPath, lines: tuple[bytes, ...]) -> Anchorer:
    """Cached, since making one searches the file for secrets and many items name the same file."""
    return Anchorer(path, list(lines), workspace.redactor)


def _blobs_at(repo: Repo, commit: CommitId, paths: list[RepoPath]) -> dict[RepoPath, str]:
    """Returns the object id of each of `paths` that the commit has."""
    blobs = look_up(repo, [f"{commit}:{path}" for path in paths])
    return {path: blob for path, blob in zip(paths, blobs, strict=True) if blob}


class _Parent:
    """One parent of the commit that is claimed. It is asked only about `paths`."""

    def __init__(
        self, repo: Repo, commit: CommitId, child: CommitId, paths: list[RepoPath]
    ) -> None:
        self._repo = repo
        self._commit = commit
        self._child = child
        self.blobs = _blobs_at(repo, commit, paths)

    def lines_added(self, path: RepoPath, child_lines: list[bytes]) -> set[int]:
        """Returns the numbers of the child's lines that this parent lacks."""
        lines = []
        if path in self.blobs:
            lines = text_lines(self._repo, self.blobs[path])
        elif old_path := self._old_paths.get(path):
            lines = text_lines(self._repo, f"{self._commit}:{old_path}")
        numbers: set[int] = set()
        for _, added in changed_ranges(lines, child_lines):
            numbers.update(added)
        return numbers

    @cached_property
    def _old_paths(self) -> dict[RepoPath | None, RepoPath | None]:
        if not self._repo.reader.commits_among([self._commit]):  # past a shallow clone's edge
            return {}
        changes = changed_files(self._repo, self._commit, self._child)
        return {change.new: change.old for change in changes}


class _CommittedFile:
    """A file as the commit has it. A line counts as added if no parent has it."""

    def __init__(
        self, path: RepoPath, blob: str, lines: list[bytes], parents: list[_Parent]
    ) -> None:
        self._lines = lines
        self._added: set[int] = set()
        if any(parent.blobs.get(path) == blob for parent in parents):
            return
        self._added = parents[0].lines_added(path, lines) if parents else set(range(len(lines)))
        for parent in parents[1:]:
            if self._added:
                self._added &= parent.lines_added(path, lines)

    def has_older_lines(self, span: range) -> bool:
        """Says whether the span takes in a line that is neither added nor blank."""
        older = (number for number in self._clip(span) if number not in self._added)
        return any(self._lines[number].strip() for number in older)

    def added_in(self, span: range) -> Iterator[range]:
        """Yields the runs of added lines in the span, each short enough for an anchor."""
        for run in as_ranges(sorted(self._added.intersection(self._clip(span)))):
            for start in range(0, len(run), MAX_ANCHOR_LINES):
                yield run[start : start + MAX_ANCHOR_LINES]

    def _clip(self, span: range) -> range:
        return range(span.start, min(span.stop, len(self._lines)))


def _merge_spans(spans: Iterable[range]) -> list[range]:
    """Returns the same lines, as spans that neither overlap nor touch."""
    merged: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return merged


def _summary(anchors: list[Json]) -> str:
    lines = sum(anchor["lines"].count(" ") + 1 for anchor in anchors)
    files = len({anchor["path"] for anchor in anchors})
    return f"Wrote {lines} line(s) in {files} file(s)"
