"""Questions about the planning graph."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.kinds import kind_name
from agentgit.model.record import Json
from agentgit.planning.graph import Graph, Neighbour, open_graph
from agentgit.planning.graph_validation import Problem, Validation, validate
from agentgit.planning.graph_walk import Walk, walk
from agentgit.planning.node_code import NodeCode, code_of
from agentgit.planning.node_fields import FieldConflict
from agentgit.planning.nodes import Node
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller

__all__ = [
    "DEFAULT_DEPTH",
    "FieldConflict",
    "Neighbour",
    "Node",
    "NodeDetails",
    "Problem",
    "Validation",
    "Walk",
    "list_nodes",
    "show_node",
    "validate_graph",
    "walk_graph",
]

DEFAULT_DEPTH = 2


class NodeDetails(NamedTuple):
    node: Node
    neighbours: list[Neighbour]
    code: NodeCode

    def as_json(self) -> Json:
        edges = [neighbour.as_json() for neighbour in self.neighbours]
        return self.node.as_json() | {"edges": edges, "code": self.code.as_json()}


def show_node(caller: Caller, name: str, as_of: str | None = None) -> NodeDetails:
    """Return the node with this name, ticket or id, as it is or as it was on the day `as_of`."""
    with open_graph(open_index(caller), as_of) as graph:
        node = _find(caller, graph, name)
        return NodeDetails(node, graph.neighbours(node), code_of(graph, [node])[node.id])


def _find(caller: Caller, graph: Graph, name: str) -> Node:
    node = graph.find(name)
    if not graph.view.admits(node.record):
        added = node.record.time[:10]
        caller.warn(f"{node.label} was added later, on {added}; these are its first values")
    return node


def list_nodes(
    caller: Caller,
    types: Sequence[str] = (),
    statuses: Sequence[str] = (),
    owner: str | None = None,
    as_of: str | None = None,
    with_ended: bool = False,
) -> list[Node]:
    """Return nodes, oldest first. Superseded and dropped ones are listed only when asked for."""
    with open_graph(open_index(caller), as_of) as graph:
        type_names = [graph.schema.node_type(typed).name for typed in types]
        nodes = graph.nodes(*type_names)
        wanted = [kind_name(status) for status in statuses]
        _check_statuses(graph, type_names, nodes, wanted)
    if wanted:
        nodes = [node for node in nodes if node.status in wanted]
    elif not with_ended:
        nodes = [node for node in nodes if not node.ended]
    return [node for node in nodes if owner is None or node.owner.lower() == owner.lower()]


def _check_statuses(graph: Graph, types: list[str], nodes: list[Node], wanted: list[str]) -> None:
    known = [s for name in types or graph.schema.types for s in graph.schema.types[name].statuses]
    in_use = {node.status for node in nodes} | {"superseded", "dropped"}
    for status in wanted:
        if status not in known and status not in in_use:
            allowed = ", ".join(dict.fromkeys([*known, "dropped"]))
            raise AgentGitError(f"{status[:40]!r} is not a status; use one of {allowed}")


def walk_graph(
    caller: Caller,
    name: str,
    depth: int = DEFAULT_DEPTH,
    edges: Sequence[str] = (),
    as_of: str | None = None,
) -> Walk:
    """Return what lies within `depth` edges of a node, by any edge or only by `edges`."""
    with open_graph(open_index(caller), as_of) as graph:
        edge_names = [graph.schema.edge_name(typed) for typed in edges]
        return walk(graph, _find(caller, graph, name), depth, edge_names)


def validate_graph(caller: Caller) -> Validation:
    with open_graph(open_index(caller)) as graph:
        return validate(graph)
