"""The line of history that leads to a revision, and where other commits stand to it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from agentgit.git.history import BUFFERED, ignored_revisions
from agentgit.git.repo import Repo
from agentgit.model.record import Record
from agentgit.tracking.revision import Revision

# Asking a partial clone about a commit that it lacks would otherwise go to the network.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}


class Ancestry:
    """Without `history`, it knows of no commit."""

    def __init__(self, repo: Repo, revision: Revision, history: bool) -> None:
        self.repo, self.revision = repo, revision
        self._tip = revision.commit if history else None
        self._expected: set[str] = set()
        self._partings: dict[str, str | None] = {}  # None: here, but not yet worked out
        self._ages: dict[str, int] = {}
        self._forks: dict[tuple[str, str], tuple[str | None, str | None]] = {}
        self._next = self._tip  # where the walk goes on

    @cached_property
    def ignored_commits(self) -> set[str]:
        return ignored_revisions(self.repo)

    @cached_property
    def branch(self) -> str | None:
        commit, branch = self.repo.head()
        return branch if commit == self.revision.commit else None

    def age(self, commit: str, walk: bool = True) -> int | None:
        """0 for the tip, -1 for its first parent, and so on; None for a commit off that line.

        History is read only as far as it must be, and without `walk` no further than it has been.
        """
        if commit == self._tip:
            return 0
        while walk and commit and commit not in self._ages and self._next:
            batch = ("--first-parent", "--parents", f"-{64 + 4 * len(self._ages)}", self._next)
            for row in self.repo.git("rev-list", *batch, "--", env=BUFFERED).text.split("\n"):
                name, *parents = row.split(" ")
                self._ages[name], self._next = -len(self._ages), next(iter(parents), None)
        return self._ages.get(commit)

    def forks(self, record: Record) -> tuple[str | None, str | None]:
        """The oldest and the newest commit on this line that a record says its writer had."""
        return self.forks_of(hints(record))

    def forks_of(self, hinted: tuple[str, str]) -> tuple[str | None, str | None]:
        if hinted not in self._forks:
            base, head = hinted
            has_base = self.age(base) is not None
            has_head = self.age(head, walk=not has_base) is not None  # no older than the base
            known = [commit for commit, found in ((base, has_base), (head, has_head)) if found]
            self._forks[hinted] = (known[0], known[-1]) if known else (None, None)
        return self._forks[hinted]

    def expect(self, commits: Iterable[str]) -> None:
        """Name commits that `parting` may be asked about, so that git is asked once for all."""
        self._expected.update(commits)

    def parting(self, commit: str) -> str:
        """The last commit that this line shares with another; empty if that one is not here."""
        if not self._tip:
            return ""
        if commit not in self._partings:
            asked = {commit, *self._expected}.difference(self._partings)
            ids = "".join(f"{name}\n" for name in asked if name.isascii() and name.isalnum())
            check = ("cat-file", "--batch-check=%(objectname) %(objecttype)")
            rows = self.repo.git(*check, stdin=ids.encode(), env=_OFFLINE, check=False).text
            here = {row.removesuffix(" commit") for row in rows.split("\n")}
            self._partings |= {name: None if name and name in here else "" for name in asked}
        if self._partings[commit] is None:
            self._partings[commit] = self.repo.git(
                "merge-base", commit, self._tip, check=False
            ).text
        return self._partings[commit] or ""


def hints(record: Record) -> tuple[str, str]:
    """Where a record's branch left the trunk, and the commit that its writer was on."""
    return record.base, record.head
