"""What the handlers of a client's events share: the workspace, and the reply as it builds up."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentgit.authorship.hook_state import HookState
from agentgit.clients.hook_failures import note_hook_failure
from agentgit.model.client_events import ClientSession, Effect, Reply
from agentgit.workspace.workspace import Workspace


class HookRun:
    """One run of a hook. The workspace writes on behalf of `session`."""

    def __init__(self, workspace: Workspace, session: ClientSession) -> None:
        self.workspace = workspace
        self.session = session
        self.state = HookState(workspace, session.subagent)
        self.reply: Reply | None = None

    @contextmanager
    def step(self) -> Iterator[None]:
        """Lets the hook go on if the block fails. The person sees the failure in `status`."""
        try:
            yield
        except Exception as error:
            note_hook_failure(self.workspace, self.session.client, error)

    def tell(self, text: str, effect: Effect = Effect.ADD_CONTEXT) -> None:
        """Adds a paragraph to the reply. Empty text adds nothing, and has no effect."""
        if not text:
            return
        if self.reply:
            text = f"{self.reply.text}\n\n{text}"
        self.reply = Reply(effect, text)
