"""The entry point of `git-agent client-hook CLIENT`, which runs around each of an agent's edits."""

import json
import sys

from agentgit.agents.claude import ClaudeAdapter
from agentgit.agents.codex import CodexAdapter
from agentgit.agents.cursor import CursorAdapter
from agentgit.agents.gemini import GeminiAdapter
from agentgit.agents.payload import Payload
from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.service.client_hooks import handle_event

ADAPTERS = {
    adapter.client.name: adapter
    for adapter in (ClaudeAdapter, CodexAdapter, GeminiAdapter, CursorAdapter)
}
_MAX_PAYLOAD_BYTES = 64 << 20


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
    adapter = ADAPTERS[client](Payload(payload))
    session = adapter.session()
    event = adapter.event()
    if session is None or event is None:
        return None
    reply = handle_event(Caller(session.folder), session, event)
    return adapter.render(reply) if reply else None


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
