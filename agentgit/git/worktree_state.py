"""Reads the state of a worktree at one moment, so that it can be compared with a later one."""

import os
from typing import NamedTuple

from agentgit.git.repo import Head, Repo
from agentgit.model.ids import BlobId, CommitId, RepoPath

_MAX_STASHES = 20
_STATUS = (
    *("--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "-uall"),
    *("--no-ahead-behind", "--no-renames", "--ignore-submodules"),
)
_REFLOG = ("log", "--walk-reflogs", "--no-show-signature", "--date=unix")


class ReflogEntry(NamedTuple):
    """One move of HEAD."""

    commit: CommitId
    selector: str  # `HEAD@{TIME}`
    message: str  # such as `commit: SUBJECT` or `checkout: moving from A to B`


class WorktreeState(NamedTuple):
    """HEAD, how it got there, the stashes, and the files that differ from it."""

    head: Head
    reflog: list[ReflogEntry]  # newest first
    stashes: list[CommitId]  # the stashes' commits, and their parents
    dirty: dict[RepoPath, BlobId | None]  # each with the blob that is staged for it


def is_new_commit(reflog_message: str) -> bool:
    """Tells whether `git commit` made this move, and not as the end of a merge or a cherry-pick."""
    return reflog_message.startswith(("commit:", "commit (initial):", "commit (amend):"))


def read_worktree_state(repo: Repo, reflog_length: int) -> WorktreeState | None:
    """Returns the state now, or None if `git status` fails."""
    status = repo.start(*_STATUS)
    reflog = repo.start(*_REFLOG, f"-{reflog_length}", "--format=%H %gd %gs", "HEAD", "--")
    stashes = repo.start(*_REFLOG, f"-{_MAX_STASHES}", "--format=%H %P", "refs/stash", "--")
    listed = status.finish()
    moves = [_reflog_entry(line) for line in reflog.finish().text.split("\n") if line]
    stash_commits = [CommitId(commit) for commit in stashes.finish().text.split()]
    if listed.code:
        return None
    rows = os.fsdecode(listed.out).split("\0")[:-1]
    return WorktreeState(_head(rows), moves, stash_commits, _dirty_files(rows))


def _reflog_entry(line: str) -> ReflogEntry:
    commit, _, rest = line.partition(" ")
    selector, _, message = rest.partition(" ")
    return ReflogEntry(CommitId(commit), selector, message)


def _head(status_rows: list[str]) -> Head:
    headers = {}
    for row in status_rows:
        if row.startswith("# "):
            name, _, value = row[2:].partition(" ")
            headers[name] = value
    commit = headers["branch.oid"]
    branch = headers.get("branch.head")
    return Head(
        None if commit == "(initial)" else CommitId(commit),
        None if branch == "(detached)" else branch,
    )


def _dirty_files(status_rows: list[str]) -> dict[RepoPath, BlobId | None]:
    dirty: dict[RepoPath, BlobId | None] = {}
    for row in status_rows:
        if row.startswith("1 "):  # changed
            *_, staged_blob, path = row.split(" ", 8)
            dirty[RepoPath(path)] = BlobId(staged_blob)
        elif row.startswith("u "):  # unmerged
            dirty[RepoPath(row.split(" ", 10)[-1])] = None
        elif row.startswith("? "):  # untracked
            dirty[RepoPath(row[2:])] = None
    return dirty
