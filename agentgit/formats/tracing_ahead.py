"""Has worker processes trace many files into the cache, just before each one is blamed.

Nothing passes back from them. Blame checks what it finds in the cache, as it always does, and
works out whatever is missing.
"""

from collections import deque
from collections.abc import Iterator
from functools import cache

from agentgit.index.index import Index
from agentgit.model.ids import CommitId, RepoPath
from agentgit.status.view import RevisionView
from agentgit.system.workers import in_workers
from agentgit.tracking.file_summary import summarize_file
from agentgit.tracking.file_trace import CACHE_ENTRIES, cache_name
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer
from agentgit.workspace.workspace import Workspace

_BATCH = 10
_FEW_FILES = 30  # so few are not worth starting workers


def traced_ahead(
    view: RevisionView, paths: list[RepoPath], with_records: bool
) -> Iterator[RepoPath]:
    """Yields each of the committed files `paths` when it is time to blame it."""
    workspace = view.index.workspace
    untraced = [path for path in paths if not _was_traced(workspace, path)]
    if len(untraced) <= _FEW_FILES or not view.tracer.may_cache:
        yield from paths
        return
    folder = view.repo.root or view.repo.git_dir
    batches = (paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH))
    requests = ((batch, folder, view.commit, with_records) for batch in batches)
    for (batch, *_), traced in in_workers(trace_in_worker, requests):
        deque(traced, maxlen=0)  # waits for the worker
        yield from batch


def trace_in_worker(
    paths: list[RepoPath], folder: str, commit: CommitId, with_records: bool
) -> Iterator[RepoPath]:
    tracer = _tracer(folder, commit)
    tracer.expect(paths)
    for path in paths:
        if trace := tracer.trace(path):
            summarize_file(trace, with_records)
        tracer.evict(path)
        yield path


@cache
def _tracer(folder: str, commit: CommitId) -> Tracer:
    return Tracer(Index(Workspace(folder)), Revision(commit))


def _was_traced(workspace: Workspace, path: RepoPath) -> bool:
    return any(workspace.cache.size(cache_name(entry, path)) for entry in CACHE_ENTRIES)
