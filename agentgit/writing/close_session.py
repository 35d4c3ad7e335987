"""Closing a session."""

from __future__ import annotations

from agentgit.model.record import Json, Record
from agentgit.store.entries import store_entries
from agentgit.store.exchange import publish_quietly
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

CLOSE: Json = {
    "kind": "session",
    "event": "close",
    "summary": "Session closed",
    "provisional": True,
}


def close_session(workspace: Workspace, dry_run: bool = False) -> tuple[Record | None, int]:
    """The closing record (None if no session was open), and how many records were published."""
    if dry_run:
        is_open = Session(workspace).is_open
        return (store_entries(workspace, [CLOSE], dry_run)[0] if is_open else None), 0
    workspace.require_writable()
    with workspace.store_lock:
        is_open = Session(workspace).is_open
        record = store_entries(workspace, [CLOSE], closing=True)[0] if is_open else None
    return record, publish_quietly(workspace)
