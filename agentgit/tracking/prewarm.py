"""Tracing the files with the most records in the background, before anyone asks about them.

Placing thousands of old records takes seconds. Once done, it is built on and not done again.
"""

from __future__ import annotations

import fcntl  # POSIX only: this lock passes to a child, and is released when that is killed
import os
import sys
import time

from agentgit.errors import AgentGitError
from agentgit.store.merge_fetched import record_refs, rough_count
from agentgit.system.process import spawn_orphan
from agentgit.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agentgit.tracking.tracer import Tracer

MARK = "blame.ahead"  # locked while the job runs; as old as its start
_LARGE = 10_000  # records in the store
_BUSY = 20  # records on a file
_MOST_FILES = 100
_LONGEST_S = 120
_PAUSE_S = 600
_STDOUT = 1


def trace_in_background(workspace: Workspace) -> None:
    """Start the job, unless the store is small or one was started lately, and do not wait."""
    repo, mark = workspace.repo, workspace.shared_file(MARK)
    if not workspace.may_work_unasked or _is_recent(mark):
        return
    if repo.is_partial:  # reading history would download it
        return
    try:
        if rough_count(repo, record_refs(repo)) < _LARGE:
            return
        os.makedirs(workspace.shared_file(), exist_ok=True)
        with open(mark, "ab") as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.utime(mark)
            job = [sys.executable, "-P", "-m", __name__, repo.root or repo.git_dir]
            spawn_orphan(job, repo.env, stdout=held.fileno())
    except (AgentGitError, OSError):  # it is running, or blame will do the work when asked
        pass


def is_tracing(workspace: Workspace) -> bool:
    try:
        with open(workspace.shared_file(MARK), "rb") as mark:
            fcntl.flock(mark, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _is_recent(mark: str) -> bool:
    try:
        return abs(time.time() - os.stat(mark).st_mtime) < _PAUSE_S
    except OSError:
        return False


def trace_busiest(workspace: Workspace, is_wanted: Callable[[], bool]) -> None:
    """At HEAD: reading the worktree could take the lock on the user's staging area."""
    from agentgit.blame.file_summary import sheet_of
    from agentgit.index.index import Index
    from agentgit.tracking.revision import Revision
    from agentgit.tracking.trace_cache import MOST_BYTES, bytes_kept, discard
    from agentgit.tracking.tracer import Tracer

    tracer = Tracer(Index(workspace), Revision(workspace.repo.commit("HEAD")))
    give_up, room = time.monotonic() + _LONGEST_S, MOST_BYTES // 2
    for path in _busiest(tracer):
        if room <= 0 or time.monotonic() > give_up or not is_wanted():
            return
        try:
            if not (trace := tracer.trace(path)):
                continue
            sheet_of(trace)
        except AgentGitError:  # blame will say what is wrong with it
            continue
        if not is_wanted():  # a purge came meanwhile, and this may quote what it took out
            discard(trace.cache)
        room -= bytes_kept(trace.cache)
        tracer.forget(path)


def _busiest(tracer: Tracer) -> list[str]:
    from agentgit.authorship.written_lines import hand_written
    from agentgit.blame.writer_shares import tracked_files

    sql = "SELECT path FROM paths GROUP BY path HAVING count(*) >= ? ORDER BY count(*) DESC, path"
    tracked = set(tracked_files(tracer, "."))
    busy = [path for (path,) in tracer.index.query(sql, [_BUSY]) if path in tracked]
    return hand_written(tracer.workspace, busy)[:_MOST_FILES]


def _job(folder: str, mark: int) -> None:
    from agentgit.index.building import WORDS, wait_for

    def is_wanted() -> bool:
        return os.fstat(mark).st_nlink > 0  # a purge deletes it, and so does deleting the clone

    os.nice(19)
    os.chdir(folder)
    workspace = Workspace()
    wait_for(workspace, WORDS, None)
    if is_wanted():
        trace_busiest(workspace, is_wanted)


if __name__ == "__main__":
    _job(sys.argv[1], _STDOUT)
