"""Sync epics, features and tasks with Linear, GitHub Issues or Gitea.

The token is read from LINEAR_API_KEY, GITHUB_TOKEN or GITEA_TOKEN, and never stored.
A change on one side goes across. A field that changed on both stays as it is on
each, until `resolve` picks one. It needs the extra agentgit[trackers].
"""

from agentgit.cli.output import complain, emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.service import trackers
from agentgit.service.trackers import Change, Pick, Report, Request

WRITES = True
_SYNCS = {
    "push": "send the plan's changes to the tracker",
    "pull": "take the tracker's changes into the plan",
    "sync": "do both",
    "status": "show the connection, and what a sync would do",
}
# For each action: what was done, and what would be.
_VERBS = {
    "create": ("Created", "Would create"),
    "import": ("Imported", "Would import"),
    "push": ("Pushed", "Would push"),
    "pull": ("Pulled", "Would pull"),
    "comment": ("Commented on", "Would comment on"),
    "duplicate": ("Closed the duplicate", "Would close the duplicate"),
    "gone": ("Left alone", "Left alone"),
    "conflict": ("Conflict in", "Conflict in"),
    "failed": ("Could not sync", "Cannot sync"),
}
_MAX_SHOWN = 200


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("connect", help="choose this clone's tracker").add_argument
    add("kind", type=str.lower, choices=trackers.KINDS, help="which tracker")
    add("--team", default="", metavar="KEY", help="Linear's team, such as ENG")
    add("--repo", dest="repository", default="", metavar="O/R", help="on GitHub or Gitea")
    add("--url", default="", metavar="URL", help="the server; Gitea needs it")
    add("--label", default="", metavar="NAME", help="only issues with it; new ones get it")
    add("--project", default="", metavar="NAME", help="only this project of Linear's")
    actions.add_parser("disconnect", help="forget the tracker's address")
    for name, meaning in _SYNCS.items():
        add = actions.add_parser(name, help=meaning).add_argument
        add("--full", action="store_true", help="read every issue, to find deleted and moved ones")
    add = actions.add_parser("resolve", help="settle a node's conflicts").add_argument
    add("node", metavar="NAME", help="its name, ticket or id")
    add("--keep", required=True, choices=("ours", "theirs"), help="the plan's, or the tracker's")
    add("--field", default="", choices=trackers.FIELDS, help="only this one")


def run(call: Call) -> int:
    if call.action == "connect":
        _connect(call)
    elif call.action == "disconnect":
        _disconnect(call)
    else:
        return _sync(call)
    return 0


def _on_wait(message: str) -> None:
    complain("warning", message)


def _connect(call: Call) -> None:
    given = call.kind, call.url, call.team, call.repository, call.label, call.project
    connection = trackers.new_connection(*given)
    trackers.connect_tracker(call.caller, connection, _on_wait, call.dry_run)
    if call.json:
        emit({"tracker": connection._asdict(), "dry_run": call.dry_run})
    elif call.dry_run:
        say(f"Would connect to {connection}")
    else:
        say(f"Connected to {connection}", "See what a sync would do: git agent tracker status")


def _disconnect(call: Call) -> None:
    was_connected = trackers.disconnect_tracker(call.caller, call.dry_run)
    if call.json:
        emit({"tracker": None, "dry_run": call.dry_run})
    elif not was_connected:
        say("No tracker is connected")
    else:
        say("Would disconnect" if call.dry_run else "Disconnected")


def _sync(call: Call) -> int:
    dry_run = call.dry_run or call.action == "status"
    if call.action == "resolve":
        request = Request(dry_run=dry_run, pick=Pick(call.node, call.keep, call.field))
    else:
        request = Request(call.action != "pull", call.action != "push", dry_run, call.full)
    report = trackers.sync_tracker(call.caller, request, _on_wait)
    if call.json:
        emit(report.as_json() | {"dry_run": dry_run})
    else:
        if call.action == "status":
            say(f"{report.connection}: {plural(len(report.pairs), 'node')} paired")
        say(*_lines(report, dry_run))
    if report.stopped_by:
        raise AgentGitError(f"only part was done: {report.stopped_by}")
    return int(report.needs_a_person and not dry_run)


def _lines(report: Report, dry_run: bool) -> list[str]:
    lines = [line for change in report.changes for line in _describe(change, dry_run)]
    if any(change.action == "conflict" for change in report.changes):
        lines.append("Both are kept. Pick with: git agent tracker resolve NAME --keep ours|theirs")
    if report.held_session and not dry_run:
        release = f"git agent release --session {report.held_session}"
        lines.append(f"The tracker's text is held in this clone. To publish it: {release}")
    return lines or ["Nothing to do"]


def _describe(change: Change, dry_run: bool) -> list[str]:
    node, item = change.node, change.item
    subject = " ".join(filter(None, (item and item.ref, node and node.label)))
    if node and not node.name:
        subject += f" ({_shortened(node.title)})"
    details = [", ".join(change.fields), change.note]
    line = ": ".join(filter(None, (f"{_VERBS[change.action][dry_run]} {subject}", *details)))
    if change.action != "conflict":
        return [line]
    ours, theirs = _from_first_difference(change.ours, change.theirs)
    return [line, f"    ours:   {_shortened(ours)}", f"    theirs: {_shortened(theirs)}"]


def _from_first_difference(ours: str, theirs: str) -> tuple[str, str]:
    """Two long bodies often start alike."""
    differing = (
        n for n, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other
    )
    alike = next(differing, min(len(ours), len(theirs)))
    start = alike - _MAX_SHOWN // 4
    return (f"...{ours[start:]}", f"...{theirs[start:]}") if start > 0 else (ours, theirs)


def _shortened(text: str) -> str:
    line = " ".join(text.split()) or "(nothing)"
    return line if len(line) <= _MAX_SHOWN else f"{line[:_MAX_SHOWN]}..."
