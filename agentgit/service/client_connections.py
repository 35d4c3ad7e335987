"""Connects coding clients to agentgit, and disconnects them."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.clients.catalog import CLIENTS, Client, client_name
from agentgit.clients.connect import connect, detect, disconnect, unmet_needs
from agentgit.clients.project_files import Changes
from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.service.clone_setup import CloneSetup, set_up_if_new

__all__ = ["Connection", "SettingsChange", "connect_clients", "disconnect_clients"]


class SettingsChange(NamedTuple):
    """What was changed in some clients' settings, or in a dry run would be."""

    clients: list[Client]
    files: Changes
    dry_run: bool

    def as_json(self) -> Json:
        return {
            "clients": [client.name for client in self.clients],
            "files": [{"path": path, "change": change.verb} for path, change in self.files.items()],
            "dry_run": self.dry_run,
        }


class Connection(NamedTuple):
    """What `connect_clients` did."""

    settings: SettingsChange
    setup: CloneSetup | None  # None if the clone was set up already

    def as_json(self) -> Json:
        commands = self.setup.commands if self.setup else []
        return self.settings.as_json() | {"initialised": bool(self.setup), "commands": commands}


def connect_clients(caller: Caller, clients: Sequence[str], dry_run: bool = False) -> Connection:
    """Connects the clients named, or else those in use, and sets the clone up if it is new."""
    workspace = caller.open_workspace()
    names = _catalog_names(clients) or detect(workspace)
    if not names:
        raise AgentGitError(f"found no coding client here; name one of {', '.join(CLIENTS)}")
    setup = set_up_if_new(caller, dry_run=True)  # so that bad settings stop it before any write
    files = connect(workspace, names, dry_run)
    if setup and not dry_run:
        setup = set_up_if_new(caller)
    for need in unmet_needs(workspace):
        caller.warn(f"{need.problem}; {need.remedy}")
    return Connection(SettingsChange([CLIENTS[name] for name in names], files, dry_run), setup)


def disconnect_clients(
    caller: Caller, clients: Sequence[str], dry_run: bool = False
) -> SettingsChange:
    """Disconnects the clients named, or else all."""
    names = _catalog_names(clients) or list(CLIENTS)
    files = disconnect(caller.open_workspace(), names, dry_run)
    return SettingsChange([CLIENTS[name] for name in names], files, dry_run)


def _catalog_names(typed: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(map(client_name, typed)))
