"""The chain of first parents that leads to a revision, and where other commits meet it."""

from collections.abc import Iterable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from agentgit.git.history import first_parent_commits, ignored_revisions
from agentgit.git.history_batch import HistoryBatch
from agentgit.git.reachability import present_commits
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId
from agentgit.model.record import Record
from agentgit.tracking.revision import Revision, keys_in

_MOST_FILES_KEPT = 2000


class WriterCommits(NamedTuple):
    """Of a record's `base` and `head`, those that are on the first-parent chain."""

    oldest: CommitId | None
    newest: CommitId | None


class Ancestry:
    """Gives each commit its position on the chain, reading no more history than it must."""

    def __init__(self, repo: Repo, revision: Revision) -> None:
        self.repo = repo
        self.revision = revision
        self.tip = revision.commit
        self.files = HistoryBatch(repo, self.tip) if self.tip else None
        # The traces of many files ask about the same other files.
        self.keys_in = lru_cache(_MOST_FILES_KEPT)(partial(keys_in, repo))
        self._positions: dict[str, int] = {}
        self._next_to_read = self.tip
        self._forks: dict[tuple[CommitId, CommitId], WriterCommits] = {}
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

    def position(self, commit: str, walk: bool = True) -> int | None:
        """0 for the tip, -1 for its first parent, and so on; None for a commit off that chain.

        History is read only as far as it must be, and without `walk` no further than it has been.
        """
        if commit == self.tip:
            return 0
        while walk and commit and commit not in self._positions and self._next_to_read:
            count = 64 + 4 * len(self._positions)
            commits = first_parent_commits(self.repo, self._next_to_read, count + 1)
            self._next_to_read = commits.pop() if len(commits) > count else None
            for older in commits:
                self._positions[older] = -len(self._positions)
        return self._positions.get(commit)

    def writer_commits(self, record: Record) -> WriterCommits:
        return self.writer_commits_of(record.base, record.head)

    def writer_commits_of(self, base: CommitId, head: CommitId) -> WriterCommits:
        """As `writer_commits`, given the record's `base` and `head`."""
        if (base, head) not in self._forks:
            on_chain = []
            if self.position(base) is not None:
                on_chain.append(base)
            if self.position(head, walk=not on_chain) is not None:  # it is no older than the base
                on_chain.append(head)
            self._forks[base, head] = (
                WriterCommits(on_chain[0], on_chain[-1]) if on_chain else _NO_COMMITS
            )
        return self._forks[base, head]

    def queue_presence_checks(self, commits: Iterable[CommitId]) -> None:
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


_NO_COMMITS = WriterCommits(None, None)
