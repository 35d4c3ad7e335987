"""The way into this package: it gives the trace of any file at one revision."""

from functools import cached_property

from agentgit.model.ids import RepoPath
from agentgit.tracking.file_trace import Trace
from agentgit.tracking.trace_scope import TraceScope


class Tracer(TraceScope):
    """Traces files at one revision, and keeps each trace for the next question."""

    def trace(self, path: RepoPath) -> Trace | None:
        """The file's trace; None if there is no such file."""
        if path not in self._traces:
            data = self.revision.read(self.repo, path)
            self._traces[path] = None if data is None else Trace(self, path, data)
        return self._traces[path]

    def evict(self, path: RepoPath) -> None:
        """Free a file's history, when going through many."""
        self._traces.pop(path, None)

    @cached_property
    def _traces(self) -> dict[RepoPath, Trace | None]:
        return {}
