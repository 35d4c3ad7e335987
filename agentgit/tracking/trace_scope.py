"""What the traces of all files at one revision share."""

import os
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from agentgit.git.history import session_trailers
from agentgit.index.index import Index
from agentgit.index.tracing_queries import oldest_records
from agentgit.model.ids import CommitId, RepoPath, SessionId
from agentgit.tracking.ancestry import Ancestry
from agentgit.tracking.placement_dependencies import PlacementDependencies
from agentgit.tracking.revision import STAGED, Revision
from agentgit.tracking.wide_records import WideRecords

_CACHE_FORMAT = 11  # raise it when a cached value changes its shape, or the rules change a verdict
_OLDEST_RECORDS = 50
_FARTHEST_CUTOFF = 1000  # in commits


class TraceScope:
    """One revision, with the index and the ancestry against which its files are traced.

    History is read no further back than the records need, so code that is older seems to have
    arrived then. `to_the_start` gives the true commits.
    """

    def __init__(self, index: Index, revision: Revision, to_the_start: bool = False) -> None:
        self.index = index
        self.workspace = index.workspace
        self.repo = index.workspace.repo
        self.revision = revision
        self.to_the_start = to_the_start
        self.ancestry = Ancestry(self.repo, revision)
        self.outside = PlacementDependencies(self.ancestry, index)
        # What is staged is about to be a commit, and would have to be traced again then.
        self.may_cache = not self.workspace.read_only and revision.overlay != STAGED
        self.progress: Callable[[int, int], None] | None = None  # of a long run of placing
        self.records = WideRecords(index)
        self._trailers: dict[CommitId, SessionId | None] = {}

    def expect(self, paths: Iterable[RepoPath]) -> None:
        """Name the files that will be traced, in their order, so that git reads many at once."""
        if self.ancestry.files:
            self.ancestry.files.expect(paths, self.cutoff)

    def trailer_sessions(self, commits: Collection[CommitId]) -> dict[CommitId, SessionId]:
        """As `session_trailers`. Git is asked about each commit once, for all files."""
        unknown = [commit for commit in commits if commit not in self._trailers]
        self._trailers |= dict.fromkeys(unknown) | session_trailers(self.repo, unknown)
        return {commit: session for commit in commits if (session := self._trailers[commit])}

    @cached_property
    def cutoff(self) -> CommitId | None:
        """The commit on which the first records were written. Most need nothing older."""
        if self.to_the_start:
            return None
        records = oldest_records(self.index, _OLDEST_RECORDS)
        if not records:
            return self.revision.commit
        ancestry = self.ancestry
        forks = (ancestry.writer_commits(record).oldest for record in records)
        positions = {fork: ancestry.position(fork) or 0 for fork in forks if fork}
        if not positions:
            return None
        oldest = min(positions, key=positions.__getitem__)
        # From far back it saves little, and one older record would have it all read twice.
        return oldest if -positions[oldest] <= _FARTHEST_CUTOFF else None

    @cached_property
    def cache_key(self) -> tuple[int, int, list[CommitId]]:
        """What every trace depends on. Each entry holds its other inputs, to be checked on use."""
        try:
            deepened_at = os.stat(os.path.join(self.repo.common_dir, "shallow")).st_mtime_ns
        except OSError:
            deepened_at = 0
        return _CACHE_FORMAT, deepened_at, sorted(self.ancestry.ignored_commits)
