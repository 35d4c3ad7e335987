"""Standing in for the index of a large store while it is built, so that no new clone waits."""

from agentgit.errors import AgentGitError
from agentgit.index.building import index_job, is_built, is_unfinished
from agentgit.index.index import Index
from agentgit.index.newest import NewestIndex
from agentgit.recall.start_background_jobs import prepare_in_background
from agentgit.store.merge_fetched import merge_fetched, rough_count
from agentgit.workspace.workspace import Workspace

_RESTART_AFTER_S = 60


def partial_index_while_building(workspace: Workspace, stage: int) -> Index | None:
    """An index of the newest records, if the whole one has yet to finish `stage`.

    The stages are in `index.building`. If a large store has no index, this starts building it.
    """
    if is_built(workspace) or not workspace.allows_background_jobs:
        return None
    try:
        refs = merge_fetched(workspace)
        if not index_job(workspace).is_running():
            # A job that died a moment ago is not started again; the caller builds the index.
            prepare_in_background(workspace, rough_count(workspace.repo, refs), _RESTART_AFTER_S)
        return NewestIndex(workspace, refs) if is_unfinished(workspace, stage) else None
    except (AgentGitError, OSError):  # the full index will recover, or report the error
        return None
