"""Show the current session, unpublished records, the hooks, and the clients connected."""

from __future__ import annotations

from agentgit.agents import hooks
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.clients.catalog import CLIENTS
from agentgit.clients.connect import ABSENT, CONNECTED, client_states
from agentgit.guard.install import hook_states
from agentgit.index.queries import skipped
from agentgit.model.record import Json
from agentgit.store.exchange import Exchange, last_failure
from agentgit.workspace.session import Session


def configure(parser: Parser) -> None:
    """It takes no arguments."""


def run(call: Call) -> None:
    status = _status(call)
    if call.json:
        emit(status)
        return
    session = status["session"]
    state = f"open, {plural(session['records'], 'record')}" if session["open"] else "not open"
    say(f"Session:     {session['agent']}/{session['id'] or '-'} ({state})")
    say(f"Records:     {status['records']}, of which {status['unpublished']} unpublished")
    remote = status["remote"] or "none chosen; run `git agent init`"
    say(f"Remote:      {remote} (agent.publish={status['publish']})")
    say(f"Hooks:       {_hooks_text(status['hooks'])}")
    clients = [
        name if state == CONNECTED else f"{name} ({state}; run `git agent connect {name}`)"
        for name, state in status["clients"].items()
        if state != ABSENT
    ]
    say(f"Clients:     {', '.join(clients) or 'none; run `git agent connect`'}")
    for label, value in (
        ("Client hook:", status["client_failure"]),
        ("Last push:  ", status["last_failure"]),
        ("Read-only:  ", status["read_only"]),
        ("Conflicts:  ", " ".join(status["conflicts"])),
        ("Skipped:    ", status["skipped"] and f"{plural(status['skipped'], 'malformed file')}"),
        *(("Note:       ", note) for note in status["notes"]),
    ):
        if value:
            say(f"{label} {value}")


def _hooks_text(states: dict[str, str]) -> str:
    faults: dict[str, list[str]] = {}
    for name, state in states.items():
        if state != "installed":
            faults.setdefault(state, []).append(name)
    listed = "; ".join(f"{state} {', '.join(names)}" for state, names in faults.items())
    return f"{listed}; run `git agent hooks install`" if faults else "installed"


def _status(call: Call) -> Json:
    workspace, index = call.workspace, call.index
    session = Session(workspace)
    total = index.query("SELECT count(*) FROM entries")[0][0]
    reachable = workspace.remote in workspace.repo.remotes()
    aside = "SELECT path FROM records WHERE kind = 'debrief' AND path GLOB '.conflicts/*'"
    clients = client_states(workspace)
    notes = (CLIENTS[name].note for name, state in clients.items() if state != ABSENT)
    return {
        "session": {
            "id": session.name or None,
            "agent": session.writer.agent,
            "run": session.run or None,
            "open": session.is_open,
            "records": session.state.get("count", 0) if session.is_open else 0,
        },
        "records": total,
        "unpublished": len(Exchange(workspace).waiting()) if reachable else total,
        "remote": workspace.remote,
        "publish": workspace.publish_mode,
        "last_failure": last_failure(workspace),
        "hooks": hook_states(workspace),
        "read_only": workspace.read_only,
        "conflicts": [path for (path,) in index.query(aside)],
        "skipped": len(skipped(index)),
        "clients": clients,
        "client_failure": hooks.last_failure(workspace),
        "notes": list(filter(None, notes)),
    }
