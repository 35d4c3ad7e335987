"""Reads the payload that a client sends to the permission hook, and words the hook's reply."""

import json
import os
from typing import NamedTuple

from agentgit.clients.catalog import CLIENTS, EDIT, SERVER_NAME
from agentgit.clients.senders import sender_of
from agentgit.model.codex_patch import patch_in
from agentgit.model.record import Json


class ToolCall(NamedTuple):
    """What an agent is about to do. A field that the payload lacks is empty."""

    client: str  # the one that sent it, which may have run another's hook
    tool: str
    session_folder: str
    folder: str  # where the tool runs
    path: str
    command: str  # a shell command, or the patch for `apply_patch`
    hook_can_ask: bool  # whether the client would put the hook's question to the user


class Objection(NamedTuple):
    """The hook's answer when it denies a call, or wants the user asked."""

    client: str
    decision: str
    reason: str

    def as_json(self) -> Json:
        """Returns it in the form that its client reads."""
        if self.client in ("gemini", "opencode"):
            return {"decision": self.decision, "reason": self.reason}
        if self.client == "cursor":
            messages = {"user_message": self.reason, "agent_message": self.reason}
            return {"permission": self.decision, **messages}
        reply = {"permissionDecision": self.decision, "permissionDecisionReason": self.reason}
        if self.client == "copilot":
            return reply
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **reply}}


def parse_tool_call(client: str, payload: bytes) -> ToolCall | None:
    """Returns None for a payload that is not a JSON object."""
    try:
        event = json.loads(payload)
    except (ValueError, RecursionError):
        return None
    if not isinstance(event, dict):
        return None
    arguments = event.get("tool_input")
    if not isinstance(arguments, dict):  # Cursor's shell event is flat, and names no tool
        arguments = event
    session_folder = os.path.realpath(_first_text(event, "cwd") or ".")
    client = sender_of(event, client)
    tool = _first_text(event, "tool_name") or "Shell"
    command = _first_text(arguments, "command")
    if CLIENTS[client].tools.get(tool) == EDIT and (patch := patch_in(event.get("tool_input"))):
        tool, command = "apply_patch", _as_argument(patch)
    elif client in ("opencode", "copilot") and tool.startswith(CLIENTS[client].mcp_prefix):
        tool = f"mcp__{SERVER_NAME}__{tool.removeprefix(CLIENTS[client].mcp_prefix)}"
    return ToolCall(
        client=client,
        tool=tool,
        session_folder=session_folder,
        folder=os.path.join(session_folder, _first_text(arguments, "dir_path", "workdir")),
        path=_first_text(arguments, "file_path", "filePath", "notebook_path", "path"),
        command=command,
        # Codex ignores a hook that asks, and a headless Gemini waits for the answer for ever.
        hook_can_ask=client in ("claude", "copilot")
        or (client == "cursor" and "tool_name" not in event),
    )


def _first_text(values: Json, *keys: str) -> str:
    for key in keys:
        value = values.get(key)
        if value and isinstance(value, str):
            return _as_argument(value)
    return ""


def _as_argument(text: str) -> str:
    """JSON can hold a NUL or half a surrogate pair, and no path or command can."""
    return text.replace("\0", "").encode(errors="replace").decode()
