"""What some lines are for: the tasks that they were written in, and what those are part of."""

from collections.abc import Sequence

from agentgit.blame.annotate import Line
from agentgit.index import graph_queries
from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.record import DecisionRecord, Record
from agentgit.planning.graph import Graph
from agentgit.planning.node_code import ancestors, served_by_decisions
from agentgit.planning.nodes import Node
from agentgit.planning.task_work import changes_for, tasks_behind
from agentgit.status.view import RevisionView


def purpose_of(
    view: RevisionView, path: RepoPath, lines: Sequence[Line], reasons: Sequence[Record]
) -> list[Node]:
    """Return the nodes that the lines or their reasons belong to, each before its parents."""
    graph = Graph(view)
    task_ids = _tasks_that_wrote(view, path, lines)
    task_ids += [task_id for found in tasks_behind(view, reasons).values() for task_id in found]
    decisions = [record for record in reasons if isinstance(record, DecisionRecord)]
    direct = [*graph.with_ids(task_ids).values(), *served_by_decisions(graph, decisions)]
    found: dict[RecordId, Node] = {}
    for node in direct:
        for each in (node, *ancestors(graph, node)):
            found.pop(each.id, None)  # so that a shared parent comes after all its parts
            found[each.id] = each
    return list(found.values())


def _tasks_that_wrote(view: RevisionView, path: RepoPath, lines: Sequence[Line]) -> list[RecordId]:
    sessions = {line.session for line in lines if line.session}
    started = graph_queries.tasks_started_in(view.index, sessions) if sessions else []
    trace = view.tracer.trace(path) if started else None
    if trace is None:
        return []
    placements = trace.placements(("change",))
    written = {(line.session, line.number) for line in lines}
    found = []
    for task_id, changes in changes_for(view, started).items():
        placed = [(each.session, placements[each.id]) for each in changes if each.id in placements]
        if any((session, n) in written for session, placement in placed for n in placement.lines):
            found.append(task_id)
    return found
