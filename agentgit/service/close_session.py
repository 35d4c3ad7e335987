"""Closing the writer's session, or others by their ids."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.model.ids import SessionId
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.store.auto_publish import publish_quietly
from agentgit.writing.close_by_id import close_run, open_runs_of
from agentgit.writing.close_session import write_close

__all__ = ["ClosedSession", "close_named_sessions", "close_session"]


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


def close_named_sessions(
    caller: Caller, names: Sequence[str], dry_run: bool = False
) -> list[ClosedSession]:
    """Close the session whose id starts with each name. One unknown name closes none.

    What was published is counted with the last.
    """
    index = open_index(caller, dry_run)
    workspace = index.workspace
    open_runs = [open_runs_of(index, name) for name in names]
    remote = workspace.remote
    closed = [ClosedSession(runs[0].session if runs else None, 0, remote) for runs in open_runs]
    if not dry_run:
        for last in {last.run: last for runs in open_runs for last in runs}.values():
            close_run(workspace, last)
        closed[-1] = closed[-1]._replace(published=publish_quietly(workspace))
    return closed
