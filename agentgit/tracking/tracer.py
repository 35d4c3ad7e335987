"""What the traces of all files at one revision share."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property

from agentgit import __version__
from agentgit.anchors.line_hashes import digest
from agentgit.index.index import Index
from agentgit.index.queries import COLUMNS, to_record
from agentgit.tracking.ancestry import Ancestry
from agentgit.tracking.file_trace import Trace
from agentgit.tracking.revision import STAGED, Revision

_CACHE_FORMAT = 6
_FIRST_RECORDS = 50
_FARTHEST_HORIZON = 1000  # in commits


class Tracer:
    """Answers for one revision.

    Without `history` it looks only at each file as it is: much faster, but it follows no edit and
    names no commit. It reads no further back than the records need, so code that is older seems
    to have landed then; `to_the_start` gives the true commits.
    """

    def __init__(
        self, index: Index, revision: Revision, history: bool = True, to_the_start: bool = False
    ) -> None:
        self.index, self.revision = index, revision
        self.history, self.to_the_start = history, to_the_start
        self.workspace, self.repo = index.workspace, index.workspace.repo
        self.lineage = Ancestry(self.repo, revision, history)
        # What is staged is about to be a commit, and would have to be traced again then.
        self.remembers = history and not self.workspace.read_only and revision.overlay != STAGED
        self.progress: Callable[[int, int], None] | None = None  # of a long run of placing
        self._traces: dict[str, Trace | None] = {}

    def trace(self, path: str) -> Trace | None:
        """None if there is no such file."""
        if path not in self._traces:
            data = self.revision.read(self.repo, path)
            self._traces[path] = None if data is None else Trace(self, path, data)
        return self._traces[path]

    def forget(self, path: str) -> None:
        """Free a file's history, when going through many."""
        self._traces.pop(path, None)

    @cached_property
    def horizon(self) -> str | None:
        """The commit on which the first records were written. Most need nothing older."""
        if self.to_the_start or not self.history:
            return None
        sql = f"SELECT {COLUMNS} FROM entries r ORDER BY r.time LIMIT {_FIRST_RECORDS}"
        first = [to_record(*row) for row in self.index.query(sql)]
        forks = filter(None, (self.lineage.forks(record)[0] for record in first))
        age, oldest = min(((self.lineage.age(c) or 0, c) for c in forks), default=(0, None))
        if not first:
            return self.revision.commit
        # From far back it saves little, and one older record would have it all read twice.
        return oldest if -age <= _FARTHEST_HORIZON else None

    @cached_property
    def cache_key(self) -> str:
        """What every trace depends on, beside its own file and that file's history."""
        try:
            depth = os.stat(os.path.join(self.repo.common_dir, "shallow")).st_mtime_ns
        except OSError:
            depth = 0
        ignored = digest(" ".join(sorted(self.lineage.ignored_commits)).encode())
        return f"{__version__} {_CACHE_FORMAT} {depth} {ignored}"
