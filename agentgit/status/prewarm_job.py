"""The background job that judges the records of the busiest files, before anyone asks."""

import os
import sys
import time
from collections.abc import Callable

from agentgit.errors import AgentGitError
from agentgit.git.generated_files import hand_written_files
from agentgit.git.objects import list_files
from agentgit.index.building import wait_for
from agentgit.index.index import Index
from agentgit.index.tracing_queries import busiest_paths
from agentgit.model.ids import CommitId, RepoPath
from agentgit.status.code_check import CodeCheck
from agentgit.status.view import RevisionView
from agentgit.system.background import ThisJob
from agentgit.system.cache import MAX_BYTES
from agentgit.tracking.file_summary import summarize_file
from agentgit.tracking.file_trace import CACHE_ENTRIES, cache_name
from agentgit.tracking.revision import Revision
from agentgit.workspace.workspace import Workspace

_MIN_RECORDS = 20  # on a file
_MAX_FILES = 100
_MAX_SECONDS = 120
_MAX_BYTES = MAX_BYTES // 2


def trace_busiest_files(workspace: Workspace, is_wanted: Callable[[], bool]) -> None:
    """Trace them at HEAD: reading the worktree could take the lock on the user's staging area."""
    head = workspace.repo.commit("HEAD")
    index = Index(workspace)
    view = RevisionView(index, Revision(head))
    deadline = time.monotonic() + _MAX_SECONDS
    bytes_left = _MAX_BYTES
    for path in _busiest_files(index, head):
        if bytes_left <= 0 or time.monotonic() > deadline or not is_wanted():
            return
        try:
            if trace := view.tracer.trace(path):
                CodeCheck(view).check([placed.record for placed in summarize_file(trace).records])
        except AgentGitError:  # blame will say what is wrong with it
            continue
        view.tracer.evict(path)
        if is_wanted():
            view.known.save()
        for entry in CACHE_ENTRIES:
            name = cache_name(entry, path)
            if not is_wanted():  # a purge came meanwhile, and this may quote what it took out
                workspace.cache.discard(name)
            bytes_left -= workspace.cache.size(name)


def _busiest_files(index: Index, commit: CommitId) -> list[RepoPath]:
    tracked = {path for path, _ in list_files(index.workspace.repo, commit)}
    busy = [path for path in busiest_paths(index, _MIN_RECORDS) if path in tracked]
    return hand_written_files(index.workspace.repo, busy)[:_MAX_FILES]


def _run(folder: str) -> None:
    job = ThisJob(niceness=19)
    os.chdir(folder)
    workspace = Workspace()
    wait_for(workspace)
    if job.is_wanted():
        trace_busiest_files(workspace, job.is_wanted)


if __name__ == "__main__":
    _run(sys.argv[1])
