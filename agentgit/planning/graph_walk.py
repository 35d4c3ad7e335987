"""Finds what lies within some edges of a node."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.model.record import Json
from agentgit.planning.edges import Edge
from agentgit.planning.graph import Graph, Neighbour
from agentgit.planning.nodes import Node

MAX_NODES = 500


class Walk(NamedTuple):
    root: Node
    steps: list[Neighbour]  # each node reached, by the edge that led to it first; nearest first
    other_edges: list[Edge]  # between nodes that were reached some other way
    is_cut_short: bool

    @property
    def nodes(self) -> list[Node]:
        return [self.root, *(step.node for step in self.steps)]

    @property
    def edges(self) -> list[Edge]:
        return [*(step.edge for step in self.steps), *self.other_edges]

    def as_json(self) -> Json:
        labels = {node.id: node.reference for node in self.nodes}
        edges = [
            {"source": labels[edge.source], "type": edge.type, "target": labels[edge.target]}
            for edge in self.edges
        ]
        nodes = [node.as_json() for node in self.nodes]
        return {"nodes": nodes, "edges": edges, "cut_short": self.is_cut_short}


def walk(graph: Graph, root: Node, depth: int, edge_names: Sequence[str] = ()) -> Walk:
    """Follow these edges, or all, `depth` times. It stops at `MAX_NODES`."""
    reached = {root.id}
    steps: list[Neighbour] = []
    other_edges = []
    taken = set()
    level = [root]
    while level and depth:
        depth -= 1
        edges = graph.edges_of(node.id for node in level)
        graph.with_ids(edge.target for found in edges.values() for edge in found)
        neighbours = [each for node in level for each in graph.neighbours(node, *edge_names)]
        level = []
        for edge, node in neighbours:
            if edge.turned().key in taken:
                continue
            taken.add(edge.key)
            if node.id in reached:
                other_edges.append(edge)
            elif len(reached) == MAX_NODES:
                return Walk(root, steps, other_edges, is_cut_short=True)
            else:
                reached.add(node.id)
                steps.append(Neighbour(edge, node))
                level.append(node)
    return Walk(root, steps, other_edges, is_cut_short=False)
