"""Finds the commit that wrote one line, and the line's place in it."""

import re
from typing import NamedTuple

from agentgit.git.commit_details import LineOrigin, unquoted_path
from agentgit.git.history import PLAIN_DIFF
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath


class BlamedLine(NamedTuple):
    origin: LineOrigin
    parent: CommitId | None  # None if the commit made the file
    parent_path: RepoPath


class Replacement(NamedTuple):
    """Lines that took the place of others. Both are counted from 1."""

    old_start: int
    old: list[bytes]
    new_start: int
    new: list[bytes]


def blame_line(
    repo: Repo, commit: CommitId | None, path: RepoPath, line: int, unsaved: bytes | None = None
) -> BlamedLine | None:
    """With no `commit`, in the working file, or in its `unsaved` text. None if git cannot say."""
    options = ("--porcelain", "--no-textconv", "--no-ignore-revs-file", "-w", f"-L{line},{line}")
    start: list[str] = [commit] if commit else []
    if unsaved is not None:
        start = ["--contents", "-"]
    done = repo.git("blame", *options, *start, "--", path, stdin=unsaved or b"", check=False)
    name = re.search(rb"(?m)^filename (.*)", done.out)
    if done.code or not name:
        return None
    found, number = done.out.split(maxsplit=2)[:2]
    origin = LineOrigin(CommitId(found.decode()), unquoted_path(name[1]), int(number))
    if previous := re.search(rb"(?m)^previous (\w+) (.*)", done.out):
        return BlamedLine(origin, CommitId(previous[1].decode()), unquoted_path(previous[2]))
    return BlamedLine(origin, None, origin.path)


def replacement_around(repo: Repo, blamed: BlamedLine) -> Replacement | None:
    """The hunk in which its commit wrote the line."""
    origin = blamed.origin
    versions = (f"{blamed.parent}:{blamed.parent_path}", f"{origin.commit}:{origin.path}")
    patch = repo.git("diff", *PLAIN_DIFF, *versions, "--", check=False).out
    for hunk in patch.split(b"\n@@ ")[1:]:
        header, *lines = hunk.split(b"\n")
        old_start, new_start = (int(side[1:].split(b",")[0]) for side in header.split()[:2])
        new = [line[1:] for line in lines if line.startswith(b"+")]
        if new_start <= origin.line < new_start + len(new):
            old = [line[1:] for line in lines if line.startswith(b"-")]
            return Replacement(old_start, old, new_start, new)
    return None
