"""To be deleted once `blame` calls `file_summary.was_summarized`."""

from agentgit.model.ids import RepoPath
from agentgit.tracking.file_summary import was_summarized
from agentgit.workspace.workspace import Workspace


def cache_file(workspace: Workspace, path: RepoPath) -> str:
    return workspace.cache.folder if was_summarized(workspace, path) else ""
