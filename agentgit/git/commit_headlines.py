"""Reads who made some commits, when, and with what subject."""

from collections.abc import Collection
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId


class Headline(NamedTuple):
    id: CommitId
    is_merge: bool
    author: str
    time: int  # when it was written, in seconds since 1970
    subject: str


def headlines(repo: Repo, commits: Collection[CommitId]) -> dict[CommitId, Headline]:
    if not commits:
        return {}
    shape = ("--format=%x00%H%n%P%n%aN%n%at%n%s", "--no-commit-header", "--encoding=UTF-8")
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    listed = repo.git("rev-list", "--stdin", "--no-walk=unsorted", *shape, stdin=asked)
    found = {}
    for entry in listed.out.decode(errors="replace").split("\0")[1:]:
        name, parents, author, time, subject = entry.split("\n", 4)
        commit = CommitId(name)
        seconds = int(time) if time.isdigit() else 0
        found[commit] = Headline(commit, " " in parents, author, seconds, subject.strip())
    return found
