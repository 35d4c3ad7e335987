"""Indexing a large store in the background, so that a new clone need not wait for all of it."""

from __future__ import annotations

import os
import sys

from agentgit.errors import AgentGitError
from agentgit.index.building import MARK, RECORDS, WORDS, claim, report, unfinished
from agentgit.store.merge_fetched import fold, rough_count
from agentgit.system.files import remove
from agentgit.system.process import spawn_orphan
from agentgit.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.index.index import Index
    from agentgit.store.exchange import Exchange

_LARGE = 50_000  # records; fewer are indexed in a few seconds
_STDOUT = 1


def fetch_and_prepare(exchange: Exchange) -> int:
    """Fetch, and start on what the next questions will need. Returns how many records came."""
    fetched = exchange.fetch()
    _prepare(exchange.workspace, fetched)
    return fetched


def _prepare(workspace: Workspace, waiting: int) -> None:
    from agentgit.tracking.prewarm import trace_in_background

    if waiting >= _LARGE and workspace.may_work_unasked:
        _index_in_background(workspace)
    trace_in_background(workspace)  # it waits for the index


def _index_in_background(workspace: Workspace) -> None:
    try:
        if (mark := claim(workspace)) is None:
            return
        builder = [sys.executable, "-P", "-m", __name__, workspace.repo.git_dir]
        with open(mark, "wb"):
            spawn_orphan(builder, workspace.repo.env, stdout=mark)
    except OSError:  # the first query will do it
        pass


def newest_meanwhile(workspace: Workspace, stage: int) -> Index | None:
    """The newest records, if the index of a large store has yet to get past `stage`."""
    from agentgit.index.index import FILE  # late, since the hook after a pull needs no SQLite

    is_begun = os.path.exists(workspace.shared_file(MARK))
    is_built = os.path.exists(workspace.shared_file(FILE)) and not is_begun
    if is_built or not workspace.may_work_unasked:
        return None
    from agentgit.index.newest import NewestIndex

    try:
        refs = fold(workspace)
        if not is_begun:
            _prepare(workspace, rough_count(workspace.repo, refs))
        return NewestIndex(workspace, refs) if unfinished(workspace, stage) else None
    except (AgentGitError, OSError):  # the whole index copes, or says what is wrong
        return None


def _build(git_dir: str, mark: int) -> None:
    from agentgit.index.index import Index
    from agentgit.index.word_table import catch_up

    def tell(stage: int, done: int = 0, total: int = 1) -> None:
        if not os.fstat(mark).st_nlink:  # the clone was deleted
            raise SystemExit
        report(mark, stage, done, total)

    os.nice(10)
    tell(RECORDS)
    workspace = Workspace(git_dir)
    index = Index(workspace, lambda done, total: tell(RECORDS, done, total))
    tell(WORDS)
    catch_up(index, lambda done, total, _: tell(WORDS, done, total))
    remove(workspace.shared_file(MARK))


if __name__ == "__main__":
    _build(sys.argv[1], _STDOUT)
