"""Runs the actions of `git agent graph` that write, and `task edit`."""

from agentgit.cli.inputs import text_or_stdin
from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call
from agentgit.errors import AgentGitError
from agentgit.service.graph_changes import (
    Changed,
    EdgeChange,
    NodeChange,
    change_graph,
    edit_task,
    edit_with_editor,
)

_VERBS = {
    "add": ("Added", "Would add"),
    "edit": ("Edited", "Would edit"),
    "rename": ("Renamed", "Would rename"),
    "link": ("Linked", "Would link"),
    "unlink": ("Unlinked", "Would unlink"),
}
_UNCHANGED = {"link": "Already linked:", "unlink": "There is no such edge:"}


def change(call: Call) -> None:
    wanted = _wanted_change(call)
    if call.action == "edit" and wanted == NodeChange(call.node):
        _report(call, edit_with_editor(call.caller, call.node, call.dry_run))
    else:
        _report(call, change_graph(call.caller, [wanted], call.dry_run)[0])


def change_task(call: Call) -> None:
    body = call.detail and text_or_stdin(call.detail)
    wanted = NodeChange(call.task, None, call.name, call.title, body, call.status, call.owner)
    _report(call, edit_task(call.caller, wanted, call.dry_run))


def _wanted_change(call: Call) -> NodeChange | EdgeChange:
    if call.action == "link":
        dates = call.valid_from, call.until
        return EdgeChange(call.source, call.edge, call.target, *dates, call.note)
    if call.action == "unlink":
        return EdgeChange(call.source, call.edge, call.target, remove=True)
    if call.action == "rename":
        if not call.name.strip():
            raise AgentGitError("the new name is empty; give one")
        return NodeChange(call.node, name=call.name)
    node_type = call.type if call.action == "add" else None
    body = call.body and text_or_stdin(call.body)
    return NodeChange(call.node, node_type, None, call.title, body, call.status, call.owner)


def _report(call: Call, changed: Changed) -> None:
    if call.json:
        emit(changed.as_json() | {"dry_run": call.dry_run})
        return
    verb = _VERBS[call.action][call.dry_run]
    if not changed.is_written:
        verb = _UNCHANGED.get(call.action, "Nothing changed in")
    node = changed.node
    if changed.target:
        say(f"{verb} {node.label} {changed.edge} {changed.target.label}")
    elif call.action == "rename" and changed.is_written:
        say(f"{verb} {node.type} {call.node} to {node.label}")
    else:
        status = f" ({node.status})" if node.status else ""
        say(f"{verb} {node.type} {node.label}{status}: {node.title}")
