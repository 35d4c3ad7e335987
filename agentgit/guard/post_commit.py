"""Credits the lines of the commit just made to the agent's session that wrote them."""

import os

from agentgit.errors import AgentGitError
from agentgit.guard.agent_commit import borrowed_marker
from agentgit.system.files import remove
from agentgit.workspace.workspace import Workspace


def note_authorship(workspace: Workspace) -> None:
    """The commit is made whatever happens here, so a failure only warns."""
    marker = borrowed_marker(workspace)
    if os.path.exists(marker):
        remove(marker)
        return
    if not workspace.writer.is_agent:
        return
    # Imported late: a person's commit writes no record, and need not load the store.
    from agentgit.authorship.change_records import record_commit

    try:
        record_commit(workspace)
    except (AgentGitError, OSError) as error:
        workspace.warn(f"the commit is made, but its authorship is not noted: {error}")
