"""Gathers the planning graph for a report: each node, with its neighbours and its code."""

from collections.abc import Collection
from typing import NamedTuple

from agentgit.model.ids import RecordId, RepoPath
from agentgit.planning.graph import Graph, Neighbour
from agentgit.planning.node_code import NodeCode, code_of
from agentgit.planning.nodes import Node
from agentgit.status.view import RevisionView

_PLANNED_KINDS = ("node", "task")


class ReportNode(NamedTuple):
    node: Node
    neighbours: list[Neighbour]
    code: NodeCode

    @property
    def is_planned(self) -> bool:
        """Whether it is more than a journal entry, as a task or a feature is."""
        return self.node.record.kind in _PLANNED_KINDS


def report_nodes(
    view: RevisionView, records: Collection[RecordId], files: Collection[RepoPath]
) -> dict[RecordId, ReportNode]:
    """The nodes that are among `records`, and the planned ones with code in `files`."""
    graph = Graph(view)

    def is_listed(node: Node) -> bool:
        return node.id in records or node.record.id in records

    nodes = [n for n in graph.nodes() if is_listed(n) or n.record.kind in _PLANNED_KINDS]
    code = code_of(graph, nodes) if nodes else {}
    return {
        node.id: ReportNode(node, graph.neighbours(node), code[node.id])
        for node in nodes
        if is_listed(node) or any(path in files for path in code[node.id].files)
    }
