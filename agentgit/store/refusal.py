"""A remote that can be reached, and will not take records."""

from agentgit.errors import AgentGitError
from agentgit.git.command import GitError
from agentgit.store.outbox import COMMIT_IT, sendable_blobs, uses_outbox, write_outbox
from agentgit.store.publish_plan import PublishPlan
from agentgit.workspace.workspace import Workspace

SAFE_HERE = "the rest is safe here, and `git agent push` tries again"


class PushRefusedError(GitError):
    """The remote answers, and turns the push down."""


class PublishRefusedError(AgentGitError):
    """Records stay here because the remote refused them. Waiting will not mend that."""

    def __init__(self, message: str, in_outbox: bool = False) -> None:
        super().__init__(message)
        self.in_outbox = in_outbox


def after_refusal(
    workspace: Workspace, remote: str, failure: str, plan: PublishPlan
) -> PublishRefusedError:
    """Write what the plan has left to the outbox, if the team uses one. Returns the error to tell.

    The remedy comes early in its message, since an agent may be shown only the start.
    """
    blobs = sendable_blobs(workspace, plan) if uses_outbox(workspace, remote) else []
    if not blobs:
        return PublishRefusedError(f"{failure}; {SAFE_HERE}")
    write_outbox(workspace, blobs)
    message = f"{len(blobs)} unpublished record(s) are in the outbox, so {COMMIT_IT}: {failure}"
    if left := sum(each.kind == "tombstone" for each in plan.waiting):
        message += f"; {left} tombstone(s) stay here, since no outbox carries one"
    return PublishRefusedError(message, in_outbox=True)
