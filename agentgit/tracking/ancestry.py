"""The first-parent line of history that leads to a revision, and where other commits meet it."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from agentgit.git.history import first_parent_commits, ignored_revisions
from agentgit.git.reachability import present_commits
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId
from agentgit.model.record import Record
from agentgit.tracking.revision import Revision


class Forks(NamedTuple):
    """The oldest and the newest commit on the line that a record says its writer had."""

    oldest: CommitId | None
    newest: CommitId | None


class Ancestry:
    """Reads commits from git only as they are asked about."""

    def __init__(self, repo: Repo, revision: Revision) -> None:
        self.repo = repo
        self.revision = revision
        self.tip = revision.commit
        self._ages: dict[str, int] = {}
        self._next_to_read = self.tip
        self._forks: dict[tuple[CommitId, CommitId], Forks] = {}
        self._expected: set[CommitId] = set()
        self._is_present: dict[CommitId, bool] = {}
        self._merge_bases: dict[CommitId, CommitId | None] = {}

    @cached_property
    def ignored_commits(self) -> set[CommitId]:
        return ignored_revisions(self.repo)

    @cached_property
    def branch(self) -> str | None:
        """The branch that is checked out, if the revision is at its tip."""
        head = self.repo.head()
        return head.branch if head.commit == self.revision.commit else None

    def age(self, commit: str, walk: bool = True) -> int | None:
        """0 for the tip, -1 for its first parent, and so on; None for a commit off that line.

        History is read only as far as it must be, and without `walk` no further than it has been.
        """
        if commit == self.tip:
            return 0
        while walk and commit and commit not in self._ages and self._next_to_read:
            count = 64 + 4 * len(self._ages)
            commits = first_parent_commits(self.repo, self._next_to_read, count + 1)
            self._next_to_read = commits.pop() if len(commits) > count else None
            for older in commits:
                self._ages[older] = -len(self._ages)
        return self._ages.get(commit)

    def forks(self, record: Record) -> Forks:
        return self.forks_of(record.base, record.head)

    def forks_of(self, base: CommitId, head: CommitId) -> Forks:
        """As `forks`, given the record's `base` and `head`."""
        if (base, head) not in self._forks:
            on_line = []
            if self.age(base) is not None:
                on_line.append(base)
            if self.age(head, walk=not on_line) is not None:  # it is no older than the base
                on_line.append(head)
            self._forks[base, head] = Forks(on_line[0], on_line[-1]) if on_line else _NO_FORKS
        return self._forks[base, head]

    def expect(self, commits: Iterable[CommitId]) -> None:
        """Name commits that `has_commit` may be asked about, so that git is asked once for all."""
        self._expected.update(commits)

    def has_commit(self, commit: CommitId) -> bool:
        """Whether a commit is in this clone, on any branch or none."""
        if not self.tip:
            return False
        if commit not in self._is_present:
            asked = {commit, *self._expected}.difference(self._is_present)
            present = present_commits(self.repo, asked)
            self._is_present |= {each: each in present for each in asked}
        return self._is_present[commit]

    def merge_base(self, commit: CommitId) -> CommitId | None:
        """The last commit that the revision shares with another, if that one is here."""
        if not self.tip or not self.has_commit(commit):
            return None
        if commit not in self._merge_bases:
            self._merge_bases[commit] = self.repo.merge_base(commit, self.tip)
        return self._merge_bases[commit]


_NO_FORKS = Forks(None, None)
