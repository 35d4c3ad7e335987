"""Which session is calling the MCP server.

Gemini and Cursor never tell a server, and Claude Code only at its start, though `/clear` begins
another session. The hook before each call knows, and leaves word.
"""

from __future__ import annotations

import time

from agentgit.agents.events import fingerprint
from agentgit.system.files import Lock, read_state, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.agents.events import Event
    from agentgit.model.record import Json
    from agentgit.workspace.workspace import Workspace

_FILE = "mcp-calls.json"
_MOST_CALLS = 50
_LONGEST_WAIT_S = 3600  # for the person to approve the call


def announce(workspace: Workspace, event: Event) -> None:
    call = {
        "tool": [event.client.name, event.tool.removeprefix(event.client.mcp_prefix)],
        "arguments": fingerprint(event.input),
        "time": time.time(),
        "session": event.session,
        "model": workspace.writer.model,
        "folder": workspace.repo.root,
    }
    with Lock(workspace.shared_file(f"{_FILE}.lock"), 5):
        calls = read_state(workspace.shared_file(_FILE)).get("calls", [])
        write_state(workspace.shared_file(_FILE), {"calls": [call, *calls][:_MOST_CALLS]})


def caller(workspace: Workspace, client: str, tool: str, arguments: Json) -> Json:
    """The `session`, `model` and `folder` announced for this call; empty if none was."""
    calls = [
        call
        for call in read_state(workspace.shared_file(_FILE)).get("calls", [])
        if call["tool"] == [client, tool] and time.time() - call["time"] < _LONGEST_WAIT_S
    ]
    exact = [call for call in calls if call["arguments"] == fingerprint(arguments)]
    # A client may add or drop an argument on the way. That is no matter if one session calls.
    alone = calls if len({call["session"] for call in calls}) == 1 else []
    return dict(next(iter(exact + alone), {}))
