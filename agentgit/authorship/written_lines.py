"""Finds which lines of a change its writer really wrote, and makes anchors on them."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from agentgit.anchors.create import Anchorer
from agentgit.anchors.line_hashes import split_lines
from agentgit.anchors.line_ranges import as_ranges
from agentgit.authorship.returned_lines import RemovedLines
from agentgit.authorship.working_files import MAX_FILE_BYTES
from agentgit.git.generated_files import hand_written_files
from agentgit.git.line_diff import changed_ranges
from agentgit.git.raw_diff import ChangedFile, changed_between
from agentgit.git.repo import Repo
from agentgit.model.anchor import MAX_ANCHOR_LINES
from agentgit.model.ids import BlobId, CommitId, RepoPath
from agentgit.model.record import Json
from agentgit.tracking.line_matching import Replacement, find_successors
from agentgit.workspace.workspace import Workspace

_MAX_FILES = 1000
_MAX_ADDED_LINES = 50_000  # in one change
_GENERATED_NOTICE = rb"@generated\b|[Gg]enerated\b.*\bDO NOT EDIT"
_HEADER_BYTES = 1000


class Edit(NamedTuple):
    """One file's bytes before and after. A deleted file counts too: its lines may have moved."""

    path: RepoPath
    old: bytes
    new: bytes


class _FileDiff(NamedTuple):
    """One file's part in a change. A line's *id* is its index among all the changed lines."""

    path: RepoPath
    new_lines: list[bytes]
    added: dict[int, int]  # each added line's index in `new_lines`, by its id
    hunks: list[Replacement]


def anchors_of_commit(workspace: Workspace, old: CommitId | None, new: CommitId) -> list[Json]:
    """Returns anchors on the lines written between two commits. `old` is None for a first one."""
    repo = workspace.repo
    files = changed_between(repo, old, new)
    wanted = hand_written_files(repo, [file.path for file in files])
    return anchors_of_files(workspace, files, set(wanted), old, {})


def anchors_of_files(
    workspace: Workspace,
    files: list[ChangedFile],
    wanted: Collection[RepoPath],
    base: CommitId | None,
    blobs: Mapping[BlobId, bytes],
) -> list[Json]:
    """As `anchors_of_edits`, for the `wanted` files. A blob is read from `blobs`, or from git."""
    files = [file for file in files if file.path in wanted]
    if len(files) > _MAX_FILES:
        workspace.warn(f"authorship was noted for the first {_MAX_FILES} of {len(files)} files")
    return anchors_of_edits(workspace, _read_edits(workspace.repo, files[:_MAX_FILES], blobs), base)


def anchors_of_edits(
    workspace: Workspace, edits: Iterable[Edit], base: CommitId | None = None
) -> list[Json]:
    """Returns anchors on the added lines that were not merely moved, reindented or rewrapped.

    Nor do lines count that come back from the history of `base`, the commit that was edited.
    """
    changed_lines: list[bytes] = []
    diffs = _diff_files(workspace, edits, changed_lines)
    carried_over = _carried_over(changed_lines, diffs)
    if base:
        carried_over |= _from_history(workspace.repo, base, changed_lines, diffs)
    anchors: list[Json] = []
    for diff in diffs:
        written = [index for line_id, index in diff.added.items() if line_id not in carried_over]
        if not written:
            continue
        anchorer = Anchorer(diff.path, diff.new_lines, workspace.redactor)
        for span in as_ranges(written):
            if anchor := anchorer.span(span, with_meaning=False):
                anchors.append(anchor)
    return anchors


def _read_edits(
    repo: Repo, files: Iterable[ChangedFile], blobs: Mapping[BlobId, bytes]
) -> Iterator[Edit]:
    for file in files:
        old = _read_blob(repo, file.old_blob, blobs)
        new = _read_blob(repo, file.blob, blobs)
        if old is not None and new is not None:
            yield Edit(RepoPath(file.path), old, new)


def _read_blob(repo: Repo, blob: BlobId, blobs: Mapping[BlobId, bytes]) -> bytes | None:
    """Returns nothing for the side that has no file, and None for a file that is too large."""
    if not blob:
        return b""
    if blob in blobs:
        return blobs[blob]
    return repo.reader.contents([blob], "blob", MAX_FILE_BYTES)[0]


def _diff_files(
    workspace: Workspace, edits: Iterable[Edit], changed_lines: list[bytes]
) -> list[_FileDiff]:
    """Diffs the files that can be credited, and appends their changed lines to `changed_lines`."""
    diffs = []
    lines_left = _MAX_ADDED_LINES
    for edit in edits:
        if max(len(edit.old), len(edit.new)) > MAX_FILE_BYTES or _says_it_is_generated(edit.new):
            continue
        old = split_lines(edit.old)
        new = split_lines(edit.new)
        if old is None or new is None:
            continue
        changes = changed_ranges(old, new)
        added_count = sum(len(added) for _, added in changes)
        if added_count > min(lines_left, MAX_ANCHOR_LINES):
            workspace.warn(f"authorship was not noted for {edit.path}: the change is too large")
            continue
        lines_left -= added_count

        diff = _FileDiff(edit.path, new, added={}, hunks=[])
        for removed, added in changes:
            removed_ids = _append(changed_lines, old[removed.start : removed.stop])
            added_ids = _append(changed_lines, new[added.start : added.stop])
            diff.added.update(zip(added_ids, added, strict=True))
            diff.hunks.append((removed_ids, added_ids))
        diffs.append(diff)
    return diffs


def _append(all_lines: list[bytes], lines: list[bytes]) -> range:
    """Appends `lines`, and returns their indexes."""
    start = len(all_lines)
    all_lines += lines
    return range(start, len(all_lines))


def _says_it_is_generated(data: bytes) -> bool:
    header = data[:_HEADER_BYTES]
    return b"generated" in header.lower() and bool(re.search(_GENERATED_NOTICE, header))


def _from_history(
    repo: Repo, base: CommitId, changed_lines: list[bytes], diffs: list[_FileDiff]
) -> set[int]:
    """Returns the ids of the added lines that an earlier commit had removed."""
    paths = [diff.path for diff in diffs if diff.added]
    if not paths:
        return set()
    earlier = RemovedLines(repo, base, paths[:_MAX_FILES])
    found: set[int] = set()
    for diff in diffs:
        for removed, added in diff.hunks:
            old = [changed_lines[line_id] for line_id in removed]
            new = [changed_lines[line_id] for line_id in added]
            found.update(added[index] for index in earlier.returning(old, new))
    return found


def _carried_over(changed_lines: list[bytes], diffs: list[_FileDiff]) -> set[int]:
    """Returns the ids of the added lines that only repeat a removed one, from any of the files."""
    carried: set[int] = set()
    if not any(removed for diff in diffs for removed, _ in diff.hunks):
        return carried
    unmatched: list[Replacement] = []
    for diff in diffs:
        matched = set()
        for removed_id, match in find_successors(diff.path, changed_lines, diff.hunks).items():
            if match.same:
                matched.add(removed_id)
                carried.update(match.lines)
        for removed, added in diff.hunks:
            unmatched.append(([line for line in removed if line not in matched], ()))
            unmatched.append(((), [line for line in added if line not in carried]))
    if len(diffs) > 1:
        for match in find_successors("", changed_lines, unmatched).values():
            if match.same:
                carried.update(match.lines)
    return carried
