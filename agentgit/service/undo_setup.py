"""Undoes what `init` did to a clone, and keeps its records."""

from typing import NamedTuple

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.clients.connect import ABSENT, client_states
from agentgit.doctor.clone_status import count_unpublished
from agentgit.guard.install import uninstall_hooks
from agentgit.index.index import Index
from agentgit.index.store_totals import count_stored_records
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.store.remote_setup import disconnect_remote

__all__ = ["UndoneSetup", "undo_setup"]


class UndoneSetup(NamedTuple):
    """What was taken out of a clone, or in a dry run would be, and what stays."""

    hooks: list[str]
    remote: str | None  # the one that records travelled to and from
    records: int
    unpublished: int
    clients: list[str]  # they are still connected

    def as_json(self) -> Json:
        return self._asdict()


def undo_setup(caller: Caller, dry_run: bool = False) -> UndoneSetup:
    """Remove git's hooks, and stop records from travelling with push, fetch and pull."""
    workspace = caller.open_workspace()
    if not dry_run:
        workspace.require_writable()
        settle_pending_edits(workspace)
    remote = workspace.remote
    records = count_stored_records(Index(workspace))
    unpublished = count_unpublished(workspace, records)
    clients = [name for name, state in client_states(workspace).items() if state != ABSENT]
    hooks = uninstall_hooks(workspace, dry_run)
    if not dry_run:
        disconnect_remote(workspace)
    return UndoneSetup(hooks, remote, records, unpublished, clients)
