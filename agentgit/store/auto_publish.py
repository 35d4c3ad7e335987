"""Publishing that nobody asked for: with a push, or at the end of a session."""

from collections.abc import Callable

from agentgit.errors import AgentGitError
from agentgit.store.publish_failure import last_failure, note_failure
from agentgit.store.refusal import PublishRefusedError
from agentgit.store.remote_sync import RemoteSync
from agentgit.workspace.workspace import Workspace


def publish_quietly(
    workspace: Workspace,
    with_push: bool = False,
    on_refusal: Callable[[PublishRefusedError], None] | None = None,
) -> int:
    """Publish if the settings say so, in limited time. Returns how many records went.

    `with_push` says that the user is pushing. A failure is a warning, given once until a publish
    succeeds. A refusal will not pass by itself, so it is given every time, and to `on_refusal`.
    """
    try:
        mode = workspace.publish_mode
        is_wanted = mode == "true" or (mode == "push" and with_push)
        if not is_wanted or not workspace.remote or workspace.read_only:
            return 0
        return len(RemoteSync(workspace, None, workspace.time_limit).publish(fetch_first=False))
    except PublishRefusedError as refusal:
        workspace.warn(str(refusal))
        if on_refusal:
            on_refusal(refusal)
        return 0
    except AgentGitError as error:
        failure = str(error)
    except OSError as error:
        failure = f"could not publish records: {error.strerror}; mend that, then `git agent push`"
    if not last_failure(workspace):
        workspace.warn(failure)
    note_failure(workspace, failure)
    return 0
