"""What the commit-msg hook does for an agent: the trailer, and the draft of the commit's note."""

import os
from contextlib import suppress

from agentgit.authorship.commit_drafts import write_draft
from agentgit.errors import AgentGitError
from agentgit.git.commit_state import head_moves
from agentgit.git.fork_point import TrunkQuery
from agentgit.guard.message_file import CommitMessage
from agentgit.guard.session_trailer import add_session_trailer, writing_session
from agentgit.workspace.workspace import Workspace

_JOB_MODULE = "agentgit.guard.commit_job"


def borrowed_marker(workspace: Workspace) -> str:
    """Return the file that the shim writes when a commit's lines come from other commits."""
    return workspace.worktree_file("borrowed")


def prepare_agent_commit(workspace: Workspace, message: CommitMessage | None, git_pid: str) -> None:
    """With no `message` there is no trailer, and with no `git_pid` no draft."""
    if os.path.exists(borrowed_marker(workspace)):
        return
    repo = workspace.repo
    trunk = TrunkQuery(repo) if git_pid.isdecimal() else None
    moves = head_moves(repo, 2)
    if message and (session := writing_session(workspace, moves)):
        add_session_trailer(repo, message, session)
    if trunk:
        with suppress(AgentGitError, OSError):  # the post-commit hook will try, and warn
            if write_draft(workspace, git_pid, moves, trunk) and workspace.allows_background_jobs:
                workspace.job("commits").start(_JOB_MODULE, [repo.common_dir], repo.env)
