"""Credits the commits whose notes wait. When none wait, it costs one look at a folder."""

from agentgit.authorship.commit_notes import NOTE, WARNINGS, waiting_files
from agentgit.errors import AgentGitError
from agentgit.workspace.workspace import Workspace


def finish_noted_commits(workspace: Workspace) -> None:
    """Writes the records that wait, so that no answer lacks them. A failure is a warning."""
    if not waiting_files(workspace, NOTE, WARNINGS):
        return
    if workspace.read_only:
        if waiting_files(workspace, NOTE):
            workspace.warn(f"agents' latest commits are not credited yet: {workspace.read_only}")
        return
    # Imported late: it loads the anchors and the store, and usually nothing waits.
    from agentgit.authorship.record_notes import record_all_notes

    try:
        record_all_notes(workspace)
    except (AgentGitError, OSError) as error:
        workspace.warn(f"agents' latest commits are not credited yet: {error}")
