"""Connecting a tracker, and syncing the plan with it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from agentgit.errors import AgentGitError
from agentgit.service.before_query import index_of
from agentgit.service.caller import Caller
from agentgit.system.locks import Lock
from agentgit.trackers.access import TOKEN_VARIABLES, is_on_this_machine, require_http_library
from agentgit.trackers.changes import Change, Pick, Report, Request
from agentgit.trackers.connection import (
    Connection,
    forget_connection,
    has_connection,
    new_connection,
    save_connection,
    saved_connection,
)
from agentgit.trackers.items import Tracker
from agentgit.trackers.plan_values import LINKS, VALUES
from agentgit.trackers.sync import Sync

__all__ = [
    "FIELDS",
    "KINDS",
    "Change",
    "Connection",
    "Pick",
    "Report",
    "Request",
    "connect_tracker",
    "disconnect_tracker",
    "new_connection",
    "sync_tracker",
]

KINDS = tuple(TOKEN_VARIABLES)
FIELDS = (*VALUES, *LINKS)

OnWait = Callable[[str], None]  # hears why, before each wait for a rate limit


def connect_tracker(
    caller: Caller, connection: Connection, on_wait: OnWait, dry_run: bool = False
) -> None:
    """Make it this clone's tracker, once it has accepted the token."""
    workspace = caller.open_workspace()
    with _open(connection, on_wait) as tracker:
        tracker.check()
    if connection.url.startswith("http:") and not is_on_this_machine(connection.url):
        workspace.warn("the token travels unencrypted to an http address; use https if you can")
    if not dry_run:
        save_connection(workspace, connection)


def disconnect_tracker(caller: Caller, dry_run: bool = False) -> bool:
    """Return whether one was connected. What was synced stays on record, for connecting again."""
    workspace = caller.open_workspace()
    was_connected = has_connection(workspace)
    if not dry_run:
        forget_connection(workspace)
    return was_connected


def sync_tracker(caller: Caller, request: Request, on_wait: OnWait) -> Report:
    workspace = caller.open_workspace()
    connection = saved_connection(workspace)
    if connection is None:
        raise AgentGitError("no tracker is connected; see `git agent tracker connect --help`")
    one_at_a_time: AbstractContextManager[None] = nullcontext()
    if not request.dry_run:
        workspace.require_writable()
        one_at_a_time = Lock(workspace.shared_file("tracker.lock"))
    with _open(connection, on_wait) as tracker, one_at_a_time:
        index = index_of(caller, workspace, request.dry_run)
        report = Sync(index, connection, tracker, request).run()
    if request.pick and not report.changes:
        name = request.pick.node
        raise AgentGitError(f"{name!r} has no such conflict; see `git agent tracker status`")
    return report


def _open(connection: Connection, on_wait: OnWait) -> AbstractContextManager[Tracker]:
    require_http_library()
    # Imported late: the HTTP library is an optional extra.
    from agentgit.trackers.adapters import open_tracker

    return open_tracker(connection, on_wait)
