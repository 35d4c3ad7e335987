"""Which files a commit, a range or the worktree changes."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, CommitId, RepoPath

_RAW = ("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules")
_PATHS_AT_ONCE = 500


class FileEdit(NamedTuple):
    """One changed file. A side on which it does not exist has no blob."""

    old_path: RepoPath
    path: RepoPath
    old_blob: BlobId | None
    blob: BlobId | None


def edits_by_commit(repo: Repo, commits: Collection[CommitId]) -> dict[CommitId, list[FileEdit]]:
    """What each commit changed against its first parent, with renames paired."""
    edits: dict[CommitId, list[FileEdit]] = {commit: [] for commit in commits}
    if commits:
        asked = "".join(f"{commit}\n" for commit in commits).encode()
        options = ("--stdin", "--root", "-M", "--diff-merges=first-parent")
        for commit, edit in _parse(repo.git(*_RAW, *options, stdin=asked).out):
            edits[commit].append(edit)
    return edits


def edits_between(repo: Repo, old: str, new: CommitId) -> list[FileEdit]:
    """How two commits or trees differ. A renamed file is one deleted and one added."""
    listing = repo.git(*_RAW, "--no-renames", old, new, "--").out
    return [edit for _, edit in _parse(listing)]


def uncommitted_paths(repo: Repo) -> list[RepoPath]:
    """The working files that are changed, staged or untracked, but not the ignored."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
    listing = repo.git("--no-optional-locks", "status", *options).out
    return [RepoPath(row[3:]) for row in os.fsdecode(listing).split("\0")[:-1]]


def commits_adding(
    repo: Repo, tip: CommitId, paths: list[RepoPath]
) -> dict[RepoPath, list[CommitId]]:
    """For each file at or under `paths`: the first-parent commits that added it, newest first."""
    walk = ("log", "--first-parent", "--diff-merges=first-parent", "--root", "--no-follow")
    shape = ("--format=%H", "--raw", "-z", "--no-abbrev", "--no-color", "--no-show-signature")
    only_added = ("--no-renames", "--no-relative", "--diff-filter=A")
    added: dict[RepoPath, list[CommitId]] = {}
    for first in range(0, len(paths), _PATHS_AT_ONCE):
        some = paths[first : first + _PATHS_AT_ONCE]
        for commit, edit in _parse(repo.git(*walk, *shape, *only_added, tip, "--", *some).out):
            added.setdefault(edit.path, []).append(commit)
    return added


def tracked_paths(repo: Repo, under: str) -> list[RepoPath]:
    """The files in the staging area at or under a path."""
    listing = repo.git("ls-files", "-z", "--", under).out
    return [RepoPath(path) for path in dict.fromkeys(os.fsdecode(listing).split("\0")[:-1])]


def _parse(listing: bytes) -> Iterator[tuple[CommitId, FileEdit]]:
    """Reads `--raw -z`, in which a commit's id may stand before its files."""
    words = iter(os.fsdecode(listing).split("\0")[:-1])
    commit = CommitId("")
    for word in words:
        word = word.lstrip("\n")
        if not word.startswith(":"):
            commit = CommitId(word)
            continue
        _, _, old_blob, blob, status = word.split(" ")
        old_path = RepoPath(next(words))
        path = RepoPath(next(words)) if status[0] in "RC" else old_path
        yield commit, FileEdit(old_path, path, _blob_or_none(old_blob), _blob_or_none(blob))


def _blob_or_none(object_id: str) -> BlobId | None:
    return BlobId(object_id) if object_id.strip("0") else None
