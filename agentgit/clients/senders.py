"""Tells which client sent a payload. Copilot CLI and Cursor also run Claude Code's hooks."""

import os

from agentgit.clients.catalog import CLIENTS, HOOK_COMMAND
from agentgit.model.record import Json


def sender_of(payload: Json, addressed_as: str) -> str:
    """Returns the client that ran a hook which was written for `addressed_as`."""
    if addressed_as != "claude":
        return addressed_as
    if "cursor_version" in payload:
        return "cursor"
    # Claude Code sends no timestamp. Should it begin to, its own variable still tells it apart.
    is_claudes_session = os.environ.get("CLAUDE_CODE_SESSION_ID", "") == payload.get("session_id")
    return "copilot" if "timestamp" in payload and not is_claudes_session else addressed_as


def has_own_hooks(client: str, folder: str) -> bool:
    """Tells whether the checkout around `folder` has agentgit's hooks for this client."""
    while not os.path.exists(os.path.join(folder, ".git")) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    try:
        with open(os.path.join(folder, CLIENTS[client].hooks_file), "rb") as file:
            return f"{HOOK_COMMAND} {client}".encode() in file.read()
    except (OSError, ValueError):
        return False
