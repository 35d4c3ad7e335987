"""Finds the nodes that a template's query asks for."""

from agentgit.documents.template import REPEATED, Query
from agentgit.model.ids import RecordId
from agentgit.planning.graph import Graph
from agentgit.planning.nodes import Node


def follow(graph: Graph, start: Node, query: Query) -> list[Node]:
    """Each node once, in the order of the paths and then of the edges' age. Never `start`."""
    found: dict[RecordId, Node] = {}
    for path in query.paths:
        nodes = [start]
        for hop in path:
            passable = [node for node in nodes if not node.ended or node is start]
            if hop.endswith(REPEATED):
                nodes = _at_any_distance(graph, passable, hop.removesuffix(REPEATED))
            else:
                nodes = _one_hop(graph, passable, hop)
        found |= {node.id: node for node in nodes if node.id != start.id and _fits(node, query)}
    return list(found.values())


def _one_hop(graph: Graph, nodes: list[Node], edge: str) -> list[Node]:
    # Two queries for all, which the graph remembers.
    edges = graph.edges_of(node.id for node in nodes)
    graph.with_ids(each.target for own in edges.values() for each in own if each.type == edge)
    reached = (each.node for node in nodes for each in graph.neighbours(node, edge))
    return list({node.id: node for node in reached}.values())


def _at_any_distance(graph: Graph, nodes: list[Node], edge: str) -> list[Node]:
    found = {node.id: node for node in nodes}
    while nodes:
        new = [node for node in _one_hop(graph, nodes, edge) if node.id not in found]
        found |= {node.id: node for node in new}
        nodes = [node for node in new if not node.ended]
    return list(found.values())


def _fits(node: Node, query: Query) -> bool:
    if query.types and node.type not in query.types:
        return False
    return node.status in query.statuses if query.statuses else not node.ended
