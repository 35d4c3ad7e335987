"""Tells the MCP server which session is calling it.

Gemini and Cursor never tell a server, and Claude Code does only when the server starts, though
`/clear` begins another session. The hook that runs before each call knows, and announces the call.
"""

import time
from typing import NamedTuple

from agentgit.model.ids import SessionId
from agentgit.model.json_hash import json_hash
from agentgit.model.record import Json
from agentgit.system.files import read_state, write_state
from agentgit.system.locks import Lock
from agentgit.workspace.workspace import Workspace

_FILE = "mcp-calls.json"
_MAX_CALLS = 50
_MAX_APPROVAL_WAIT_S = 3600  # the person may be asked before the call reaches the server
_LOCK_PATIENCE_S = 5


class McpCaller(NamedTuple):
    """The session that announced a call."""

    session: SessionId
    model: str
    folder: str  # the top of its worktree


def announce_call(
    workspace: Workspace, client: str, session: SessionId, tool: str, arguments: Json
) -> None:
    call = {
        "tool": [client, tool],
        "arguments": json_hash(arguments),
        "time": time.time(),
        "session": session,
        "model": workspace.writer.model,
        "folder": workspace.repo.root,
    }
    with Lock(workspace.shared_file(f"{_FILE}.lock"), _LOCK_PATIENCE_S):
        calls = [call, *_announced_calls(workspace)]
        write_state(workspace.shared_file(_FILE), {"calls": calls[:_MAX_CALLS]})


def announced_caller(
    workspace: Workspace, client: str, tool: str, arguments: Json
) -> McpCaller | None:
    """Returns the session that announced this call, or None if that cannot be told."""
    calls = [
        call
        for call in _announced_calls(workspace)
        if call["tool"] == [client, tool] and time.time() - call["time"] < _MAX_APPROVAL_WAIT_S
    ]
    wanted = json_hash(arguments)
    matches = [call for call in calls if call["arguments"] == wanted]
    # A client may add or drop an argument on the way. That is no matter if one session calls.
    if not matches and len({call["session"] for call in calls}) == 1:
        matches = calls
    if not matches:
        return None
    newest = matches[0]
    return McpCaller(SessionId(newest["session"]), newest["model"], newest["folder"])


def _announced_calls(workspace: Workspace) -> list[Json]:
    """Returns the calls that were announced lately, newest first."""
    return list(read_state(workspace.shared_file(_FILE)).get("calls", []))
