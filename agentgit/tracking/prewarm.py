"""Starting the job that traces the files with the most records, before anyone asks about them.

Placing thousands of old records takes seconds. Once done, it is built on and not done again.
"""

from contextlib import suppress

from agentgit.errors import AgentGitError
from agentgit.store.merge_fetched import rough_count
from agentgit.store.refs import record_refs
from agentgit.workspace.workspace import Workspace

JOB = "prewarm"
_JOB_MODULE = "agentgit.status.prewarm_job"
_LARGE_STORE = 10_000  # records
_REST_S = 600


def trace_in_background(workspace: Workspace) -> None:
    """Start the job, unless the store is small or it ran lately, and do not wait."""
    repo = workspace.repo
    if not workspace.allows_background_jobs:
        return
    if repo.is_partial:  # reading history would download it
        return
    with suppress(AgentGitError):  # blame will do the work when asked
        if rough_count(repo, record_refs(repo)) >= _LARGE_STORE:
            workspace.job(JOB).start(_JOB_MODULE, [repo.root or repo.git_dir], repo.env, _REST_S)


def is_tracing(workspace: Workspace) -> bool:
    return workspace.job(JOB).is_running()
