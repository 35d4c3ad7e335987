"""Joins the graph to the code: what was written for a node, and what a record is part of."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.record import Json, Record
from agentgit.planning.graph import Graph
from agentgit.planning.nodes import Node
from agentgit.planning.task_work import changes_for, written_for
from agentgit.status.code_check import CodeCheck
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView

_TO_PARTS = ("parent_of", "decomposes_to")
_TO_DECISIONS = ("has_decision", "depends_on")
_FROM_DECISIONS = ("decision_for", "depended_on_by")


class NodeCode(NamedTuple):
    """The code of a node and of all its parts."""

    files: list[RepoPath]  # by their present names. Those that are gone are left out
    reasons: list[Status]  # the standing records that are anchored in code, oldest first

    @property
    def stale(self) -> list[Status]:
        return [status for status in self.reasons if status.is_outdated]

    def as_json(self) -> Json:
        reasons = [
            {"id": each.record.id, "kind": each.record.kind, "summary": each.record.summary}
            | each.verdict_as_json()
            for each in self.reasons
        ]
        stale = [status.record.id for status in self.stale]
        return {"files": self.files, "reasons": reasons, "stale": stale}


def code_of(graph: Graph, nodes: Sequence[Node]) -> dict[RecordId, NodeCode]:
    """Return the code of each node. Many at once cost less than one by one."""
    view = graph.view
    graph.edges_of(node.id for node in nodes)
    parts = {node.id: _with_parts(graph, node) for node in nodes}
    everything = {part.id: part for found in parts.values() for part in found}
    tasks = [part.id for part in everything.values() if part.type == "task"]
    entries = written_for(view, tasks)
    changes = changes_for(view, tasks)

    anchored: dict[RecordId, list[Record]] = {}
    for part in everything.values():
        records = [part.record, *entries.get(part.id, ())]
        anchored[part.id] = [each for each in records if each.paths and view.admits(each)]
    distinct = {record.id: record for records in anchored.values() for record in records}
    statuses = status_of(view, list(distinct.values()), ask_merged=False) if distinct else []
    standing = {status.record.id: status for status in statuses if not status.ended}

    found = {}
    for node in nodes:
        ids = {record.id for part in parts[node.id] for record in anchored[part.id]}
        reasons = [standing[key] for key in ids & standing.keys()]
        reasons.sort(key=lambda status: (status.record.time, status.record.id))
        own_changes = [change for part in parts[node.id] for change in changes.get(part.id, ())]
        found[node.id] = NodeCode(_files(view, own_changes, reasons), reasons)
    return found


def _with_parts(graph: Graph, node: Node) -> list[Node]:
    """Return the node, its parts at any depth, and the decisions of each."""
    found = {node.id: node}
    decisions: dict[RecordId, Node] = {}
    level = [node]
    while level:
        edges = [e for each in graph.edges_of(part.id for part in level).values() for e in each]
        below = graph.with_ids(edge.target for edge in edges if edge.type in _TO_PARTS)
        needed = graph.with_ids(edge.target for edge in edges if edge.type in _TO_DECISIONS)
        decisions |= {key: other for key, other in needed.items() if other.type == "decision"}
        level = [part for part in below.values() if part.id not in found]
        found |= below
    return list((found | decisions).values())


def _files(view: RevisionView, changes: list[Record], reasons: list[Status]) -> list[RepoPath]:
    named = {path for change in changes for path in change.paths}
    gone = {path for path in named if view.file_digest(path) == "missing"}
    files = named - gone
    verdicts = [each.freshness for each in reasons if each.record.kind != "dead_end"]
    if gone:
        moved = [change for change in changes if not gone.isdisjoint(change.paths)]
        verdicts += CodeCheck(view).check(moved).values()
    files.update(place.path for verdict in verdicts if verdict for place in verdict.places)
    # A reason whose lines are gone has no place, though its file is still the node's.
    stale = (path for each in reasons if each.is_outdated for path in each.record.paths)
    files.update(path for path in stale if view.file_digest(path) != "missing")
    return sorted(files)


def ancestors(graph: Graph, node: Node) -> list[Node]:
    """Return what the node is part of, the nearest first: its task, feature and epic."""
    found = {node.id: node}
    level = [node]
    while level:
        above = [each.node for part in level for each in graph.neighbours(part, "child_of")]
        level = list({each.id: each for each in above if each.id not in found}.values())
        found |= {each.id: each for each in level}
    return list(found.values())[1:]


def served_by_decisions(graph: Graph, decisions: Sequence[Record]) -> list[Node]:
    """Return the tasks, features and components that these decisions were made for."""
    nodes = graph.with_ids(record.id for record in decisions).values()
    edges = [edge for found in graph.edges_of(node.id for node in nodes).values() for edge in found]
    return list(graph.with_ids(e.target for e in edges if e.type in _FROM_DECISIONS).values())
