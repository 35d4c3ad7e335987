"""Fetches records after the user's own pull."""

from agentgit.errors import AgentGitError
from agentgit.recall.start_background_jobs import fetch_and_prepare
from agentgit.store.remote_sync import RemoteSync, fetch_trusted
from agentgit.workspace.workspace import Workspace


def fetch_after_pull(workspace: Workspace) -> None:
    """Fetch, since `git pull REMOTE BRANCH` ignores configured refspecs, and so brought none.

    It must not fail or hang the user's command, so it has a time limit and only warns.
    """
    if not workspace.remote or workspace.read_only:
        return
    try:
        fetch_trusted(workspace, workspace.time_limit)
        fetch_and_prepare(RemoteSync(workspace, None, workspace.time_limit))
    except (AgentGitError, OSError) as error:
        workspace.warn(str(error))
