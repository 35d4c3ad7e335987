"""Remembers what last went wrong in a client's hook, since a hook never tells the agent."""

from contextlib import suppress

from agentgit.errors import AgentGitError
from agentgit.system.files import read_state, remove, write_state
from agentgit.workspace.workspace import Workspace

_FILE = "hook-failure.json"


def last_hook_failure(workspace: Workspace) -> str | None:
    """Returns the last failure in this worktree since the latest session began, if any."""
    return read_state(workspace.worktree_file(_FILE)).get("error")


def note_hook_failure(workspace: Workspace, client: str, error: Exception) -> None:
    if workspace.read_only:
        return
    is_expected = isinstance(error, AgentGitError | OSError)
    problem = str(error) if is_expected else repr(error)
    with suppress(OSError):  # the disk may be what failed, and the agent still needs its reply
        write_state(workspace.worktree_file(_FILE), {"error": f"{client}: {problem}"})


def clear_hook_failure(workspace: Workspace) -> None:
    remove(workspace.worktree_file(_FILE))
