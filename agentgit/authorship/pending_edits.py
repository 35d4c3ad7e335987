"""Credits the edits that wait in the log. When none wait, it costs one look at a folder."""

from agentgit.authorship import edit_log
from agentgit.authorship.pending_commits import finish_noted_commits
from agentgit.errors import AgentGitError
from agentgit.workspace.workspace import Workspace


def settle_pending_edits(workspace: Workspace) -> None:
    """Credits the waiting edits before a question, a push or a close. A failure is a warning.

    An agent that is still at work, or was interrupted, has not reached its stop hook.
    """
    try:
        settle_waiting_edits(workspace)
    except (AgentGitError, OSError) as error:
        workspace.warn(f"agents' latest edits are not credited yet: {error}")


def settle_waiting_edits(workspace: Workspace) -> None:
    """Credits the waiting edits, and raises if that fails. The commits that wait come first."""
    finish_noted_commits(workspace)
    if edit_log.count_waiting(workspace):
        # Imported late: it loads the anchors and the store, and usually nothing waits.
        from agentgit.authorship.settle_edits import settle_edits

        settle_edits(workspace)
