"""Standing in for the index of a large store while it is built, so that no new clone waits."""

from agentgit.errors import AgentGitError
from agentgit.index.building import index_job, is_built, is_unfinished
from agentgit.index.index import Index
from agentgit.index.newest import NewestIndex
from agentgit.recall.background_index import prepare_in_background
from agentgit.store.merge_fetched import merge_fetched, rough_count
from agentgit.workspace.workspace import Workspace

_RESTART_AFTER_S = 60


def newest_meanwhile(workspace: Workspace, stage: int) -> Index | None:
    """An index of the newest records, if the whole one has yet to get past `stage`.

    It starts the background build, if a large store has no index.
    """
    if is_built(workspace) or not workspace.may_work_unasked:
        return None
    try:
        refs = merge_fetched(workspace)
        if not index_job(workspace).is_running():
            # A job that has just died would die again, so then the caller builds the index.
            prepare_in_background(workspace, rough_count(workspace.repo, refs), _RESTART_AFTER_S)
        return NewestIndex(workspace, refs) if is_unfinished(workspace, stage) else None
    except (AgentGitError, OSError):  # the whole index copes, or says what is wrong
        return None
