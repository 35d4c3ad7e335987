"""Answer one of a coding client's hooks. The settings that `connect` writes call this."""

from __future__ import annotations

import json
import sys

from agentgit.agents.events import Event
from agentgit.agents.hooks import handle
from agentgit.cli.output import emit
from agentgit.cli.parser import Call, Parser
from agentgit.clients.catalog import CLIENTS
from agentgit.errors import AgentGitError

HIDDEN = True
_MAX_PAYLOAD_BYTES = 64 << 20


def configure(parser: Parser) -> None:
    parser.add_argument("client", choices=CLIENTS)


def run(call: Call) -> None:
    try:
        payload = json.loads(sys.stdin.buffer.read(_MAX_PAYLOAD_BYTES))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise AgentGitError("the input is not a JSON object under 64 MiB; a client sends this")
    if answer := handle(Event(CLIENTS[call.client], payload)):
        emit(answer)
