"""The entry point of `git-agent client-hook CLIENT`, which runs around each of an agent's edits."""

import importlib
import json
import sys
from typing import Protocol

from agentgit.agents.payload import Payload
from agentgit.errors import AgentGitError
from agentgit.model.client_events import ClientEvent, ClientSession, Reply, SessionStarted, Stopping
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.service.client_hooks import handle_event
from agentgit.service.known_clients import has_own_hooks, sender_of

# Each is a class in the module of the client's name. A hook has time to load only its own.
ADAPTERS = {
    "claude": "ClaudeAdapter",
    "codex": "CodexAdapter",
    "gemini": "GeminiAdapter",
    "cursor": "CursorAdapter",
    "opencode": "OpenCodeAdapter",
    "copilot": "CopilotAdapter",
    "generic": "GenericAdapter",
}
_MAX_PAYLOAD_BYTES = 64 << 20


class AnyAdapter(Protocol):
    """What a hook needs of an adapter. `adapter.Adapter` says what each method does."""

    def session(self) -> ClientSession | None: ...
    def other_folders(self) -> list[str]: ...
    def event(self) -> ClientEvent | None: ...
    def render(self, reply: Reply) -> Json: ...


def main(argv: list[str]) -> int:
    """Answers the payload on stdin. `argv` holds the arguments after `client-hook`."""
    try:
        client = _client_named(argv)
        output = answer(client, _read_payload())
    except AgentGitError as error:
        # Not through `system.terminal`, which would add a millisecond to every hook.
        print(f"agentgit: error: {error}", file=sys.stderr)
        return error.exit_code
    if output:
        print(json.dumps(output))
    return 0


def answer(client: str, payload: Json) -> Json | None:
    """Returns the hook's output, or None if there is nothing to tell the model."""
    sender = sender_of(payload, client)
    adapter = adapter_for(sender, payload)
    session = adapter.session()
    event = adapter.event()
    if session is None or event is None:
        return None
    if sender != client and has_own_hooks(sender, session.folder):  # they get this event too
        return None
    folders = [session.folder]
    if isinstance(event, SessionStarted | Stopping):
        folders += adapter.other_folders()
    answers = [handle_event(Caller(each), session._replace(folder=each), event) for each in folders]
    replies = [reply for reply in answers if reply]
    if not replies:
        return None
    text = "\n\n".join(dict.fromkeys(reply.text for reply in replies))
    return adapter.render(Reply(replies[0].effect, text))


def adapter_for(client: str, payload: Json) -> AnyAdapter:
    module = importlib.import_module(f"agentgit.agents.{client}")
    adapter: AnyAdapter = getattr(module, ADAPTERS[client])(Payload(payload))
    return adapter


def _client_named(argv: list[str]) -> str:
    if len(argv) != 1 or argv[0] not in ADAPTERS:
        raise AgentGitError(f"{' '.join(argv)!r} is not a client; use one of {', '.join(ADAPTERS)}")
    return argv[0]


def _read_payload() -> Json:
    try:
        payload = json.loads(sys.stdin.buffer.read(_MAX_PAYLOAD_BYTES))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise AgentGitError("the input is not a JSON object under 64 MiB; a client sends this")
    return payload
