"""The entry point of `git-agent client-hook CLIENT`."""

import json
import sys

from agentgit.agents.events import Event
from agentgit.agents.hooks import handle
from agentgit.clients.catalog import CLIENTS


def main(argv: list[str]) -> int:
    """Answers the payload on stdin. `argv` holds the arguments after `client-hook`."""
    try:
        payload = json.loads(sys.stdin.buffer.read(64 << 20))
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        problem = "the input is not a JSON object under 64 MiB; a client sends this"
        sys.stderr.write(f"agentgit: error: {problem}\n")
        return 1
    if answer := handle(Event(CLIENTS[argv[0]], payload)):
        print(json.dumps(answer))
    return 0
