"""The background build of the index, as other processes see it.

This only spares them a silent wait. The index's own locks keep them safe from the build.
"""

import os
from collections.abc import Callable

from agentgit.system.background import Job
from agentgit.workspace.workspace import Workspace

INDEX_FILE = "index.sqlite"
# The stages of a build, in order.
RECORDS = 0
WORDS = 1
PATIENCE_S = 600  # another process may be loading millions of records
_HOOK_PATIENCE_S = 5

CountProgress = Callable[[int, int], None]  # how many are done, and of how many


def index_job(workspace: Workspace) -> Job:
    return workspace.job("index")


def is_built(workspace: Workspace) -> bool:
    """Whether there is an index that no background job is still at work on."""
    has_file = os.path.exists(workspace.shared_file(INDEX_FILE))
    return has_file and not index_job(workspace).is_running()


def is_unfinished(workspace: Workspace, stage: int) -> bool:
    """Whether another process is building the index, and has yet to finish `stage`."""
    reached = index_job(workspace).progress()
    return reached is not None and reached.stage <= stage


def holds_up_hooks(workspace: Workspace) -> bool:
    """Wait a few seconds for the records. True if a commit or an agent would have to wait on."""
    return not index_job(workspace).wait(RECORDS, _HOOK_PATIENCE_S)


def wait_for(
    workspace: Workspace, stage: int = WORDS, progress: CountProgress | None = None
) -> None:
    """Wait until a running build has finished `stage`; by default, until it has ended."""
    index_job(workspace).wait(stage, PATIENCE_S, progress)
