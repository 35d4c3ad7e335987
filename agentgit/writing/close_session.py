"""Closes the writer's session."""

from agentgit.model.record import Json, Record
from agentgit.store.entries import store_entries
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

CLOSING_ENTRY: Json = {
    "kind": "session",
    "event": "close",
    "summary": "Session closed",
    "provisional": True,
}


def write_close(workspace: Workspace, dry_run: bool = False) -> Record | None:
    """Store and return the record that closes the session, unless no session is open."""
    if dry_run:
        return _close_if_open(workspace, dry_run)
    workspace.require_writable()
    with workspace.store_lock:
        return _close_if_open(workspace, dry_run)


def _close_if_open(workspace: Workspace, dry_run: bool) -> Record | None:
    if not Session(workspace).is_open:
        return None
    (record,) = store_entries(workspace, [CLOSING_ENTRY], dry_run, closing=True)
    return record
