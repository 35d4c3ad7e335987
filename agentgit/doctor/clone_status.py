"""Gathers what `git agent status` shows about a clone."""

from typing import NamedTuple

from agentgit.clients.catalog import CLIENTS
from agentgit.clients.connect import ABSENT, LACKS_NEWER_HOOKS, client_states, lacking_newer_hooks
from agentgit.clients.hook_failures import last_hook_failure
from agentgit.errors import AgentGitError
from agentgit.guard.install import HookState, hook_states
from agentgit.index.index import Index
from agentgit.index.queries import skipped
from agentgit.index.store_totals import count_stored_records, displaced_debrief_paths
from agentgit.model.ids import RunId, SessionId
from agentgit.model.record import Json
from agentgit.store.publish_failure import last_failure
from agentgit.store.remote_sync import RemoteSync
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace


class SessionStatus(NamedTuple):
    """The session that the caller would write in."""

    id: SessionId | None
    agent: str
    run: RunId | None  # the open run, or else the last one
    open: bool
    records: int  # written in the open run


class CloneStatus(NamedTuple):
    """The state of a clone. The fields are named as in the command's JSON."""

    session: SessionStatus
    records: int
    unpublished: int
    remote: str | None
    publish: str  # the value of agent.publish
    last_failure: str | None  # of publishing
    hooks: dict[str, HookState]  # by the name of git's hook
    read_only: str | None  # why nothing may be written
    conflicts: list[str]  # where the debriefs lie whose own paths were taken
    skipped: int  # files on the refs that are not records
    clients: dict[str, str]  # the state of each coding client
    client_failure: str | None  # of a client's hook
    notes: list[str]  # what to know about the clients in use

    def as_json(self) -> Json:
        return self._asdict() | {"session": self.session._asdict()}


def status_of_clone(index: Index) -> CloneStatus:
    """Returns the status, with the remote as it was last seen: it uses no network."""
    workspace = index.workspace
    records = count_stored_records(index)
    clients = client_states(workspace)
    in_use = [CLIENTS[name] for name, state in clients.items() if state != ABSENT]
    notes = [client.note for client in in_use if client.note]
    for name in lacking_newer_hooks(workspace, clients):
        notes.append(f"{name} {LACKS_NEWER_HOOKS}; `git agent connect {name}` would add them")
    return CloneStatus(
        session=_session_status(workspace),
        records=records,
        unpublished=count_unpublished(workspace, records),
        remote=workspace.remote,
        publish=workspace.publish_mode,
        last_failure=last_failure(workspace),
        hooks=hook_states(workspace),
        read_only=workspace.read_only,
        conflicts=displaced_debrief_paths(index),
        skipped=len(skipped(index)),
        clients=clients,
        client_failure=last_hook_failure(workspace),
        notes=notes,
    )


def count_unpublished(workspace: Workspace, records: int) -> int:
    """How many of the `records` the team's remote lacks. Before `init`, that is the obvious one."""
    try:
        remote = workspace.choose_remote()
    except AgentGitError:  # the chosen remote is gone
        return records
    return len(RemoteSync(workspace).waiting()) if remote else records


def _session_status(workspace: Workspace) -> SessionStatus:
    session = Session(workspace)
    return SessionStatus(
        id=SessionId(session.name) or None,
        agent=session.writer.agent,
        run=RunId(session.run) or None,
        open=session.is_open,
        records=session.record_count if session.is_open else 0,
    )
