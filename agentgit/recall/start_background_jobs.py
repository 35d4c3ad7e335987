"""Starting the background jobs that get a clone ready for questions after a fetch."""

from agentgit.index.building import index_job
from agentgit.store.remote_sync import RemoteSync
from agentgit.tracking.prewarm import trace_in_background
from agentgit.workspace.workspace import Workspace

_LARGE = 50_000  # records; fewer are indexed in a few seconds


def fetch_and_prepare(remote_sync: RemoteSync) -> int:
    """Fetch, and start on what the next questions will need. Returns how many records came."""
    fetched = remote_sync.fetch()
    prepare_in_background(remote_sync.workspace, fetched)
    return fetched


def prepare_in_background(workspace: Workspace, unindexed: int, rest_s: float = 0) -> None:
    """Start the jobs. No build starts for a few records, or within `rest_s` of the last build."""
    if unindexed >= _LARGE and workspace.allows_background_jobs:
        repo = workspace.repo
        index_job(workspace).start("agentgit.recall.index_job", [repo.git_dir], repo.env, rest_s)
    trace_in_background(workspace)  # it waits for the index
