"""Closing the writer's session."""

from typing import NamedTuple

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.model.ids import SessionId
from agentgit.service.caller import Caller
from agentgit.store.remote_sync import publish_quietly
from agentgit.writing.close_session import write_close

__all__ = ["ClosedSession", "close_session"]


class ClosedSession(NamedTuple):
    """What closing a session did."""

    session: SessionId | None  # None if none was open
    published: int  # how many records went to the remote
    remote: str | None


def close_session(caller: Caller, dry_run: bool = False) -> ClosedSession:
    """Close the session if one is open, and publish if the settings allow."""
    workspace = caller.open_workspace()
    if not dry_run:
        settle_pending_edits(workspace)  # so that they belong to the run that this closes
    record = write_close(workspace, dry_run)
    published = 0 if dry_run else publish_quietly(workspace)
    return ClosedSession(record.session if record else None, published, workspace.remote)
