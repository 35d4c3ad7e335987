"""Show the current session, unpublished records, the hooks, and the clients connected."""

from collections.abc import Mapping

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.clone_status import ABSENT, CONNECTED, SessionStatus, clone_status


def configure(parser: Parser) -> None:
    """It takes no arguments."""


def run(call: Call) -> None:
    status = clone_status(call.caller)
    if call.json:
        emit(status.as_json())
        return
    remote = status.remote or "none chosen; run `git agent init`"
    _say_if_any("Session", _session_text(status.session))
    _say_if_any("Records", f"{status.records}, of which {status.unpublished} unpublished")
    _say_if_any("Remote", f"{remote} (agent.publish={status.publish})")
    _say_if_any("Hooks", _hooks_text(status.hooks))
    _say_if_any("Clients", _clients_text(status.clients))
    _say_if_any("Client hook", status.client_failure)
    _say_if_any("Last push", status.last_failure)
    _say_if_any("Read-only", status.read_only)
    _say_if_any("Conflicts", " ".join(status.conflicts))
    if status.skipped:
        _say_if_any("Skipped", plural(status.skipped, "malformed file"))
    for note in status.notes:
        _say_if_any("Note", note)


def _say_if_any(label: str, text: str | None) -> None:
    if text:
        say(f"{label + ':':12} {text}")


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
