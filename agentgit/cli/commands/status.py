"""Show the current session, unpublished records, the hooks, and the clients connected."""

from collections.abc import Mapping

from agentgit.cli.output import emit, for_a_person, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.clone_status import (
    ABSENT,
    CONNECTED,
    CloneStatus,
    SessionStatus,
    clone_status,
)


def configure(parser: Parser) -> None:
    """It takes no arguments."""


def run(call: Call) -> None:
    status = clone_status(call.caller)
    if call.json:
        emit(status.as_json())
    elif for_a_person(call.caller):
        # Imported late: rich is slow to load, and piped output needs none of it.
        from agentgit.cli.screen.status import draw_status

        draw_status(call.caller, _lines(status))
    else:
        say(*(f"{label + ':':12} {text}" for label, text in _lines(status)))


def _lines(status: CloneStatus) -> list[tuple[str, str]]:
    remote = status.remote or "none chosen; run `git agent init`"
    lines = [
        ("Session", _session_text(status.session)),
        ("Records", f"{status.records}, of which {status.unpublished} unpublished"),
        ("Remote", f"{remote} (agent.publish={status.publish})"),
        ("Hooks", _hooks_text(status.hooks)),
        ("Clients", _clients_text(status.clients)),
        ("Client hook", status.client_failure),
        ("Last push", status.last_failure),
        ("Read-only", status.read_only),
        ("Conflicts", " ".join(status.conflicts)),
        ("Skipped", plural(status.skipped, "malformed file") if status.skipped else ""),
        *(("Note", note) for note in status.notes),
    ]
    return [(label, text) for label, text in lines if text]


def _session_text(session: SessionStatus) -> str:
    state = f"open, {plural(session.records, 'record')}" if session.open else "not open"
    return f"{session.agent}/{session.id or '-'} ({state})"


def _hooks_text(states: Mapping[str, str]) -> str:
    faulty: dict[str, list[str]] = {}
    for name, state in states.items():
        if state != "installed":
            faulty.setdefault(state, []).append(name)
    if not faulty:
        return "installed"
    listed = "; ".join(f"{state} {', '.join(names)}" for state, names in faulty.items())
    return f"{listed}; run `git agent hooks install`"


def _clients_text(states: dict[str, str]) -> str:
    described = []
    for name, state in states.items():
        if state == CONNECTED:
            described.append(name)
        elif state != ABSENT:
            described.append(f"{name} ({state}; run `git agent connect {name}`)")
    return ", ".join(described) or "none; run `git agent connect`"
