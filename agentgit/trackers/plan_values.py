"""A node's fields in the terms that trackers share."""

from agentgit.planning.graph import Graph
from agentgit.planning.nodes import Node

TEXTS = ("title", "body", "owner")
VALUES = ("title", "body", "status", "owner")
LINKS = ("parent", "blockers")

# A status of the team's own counts as started.
_SHARED_STATUS = {
    **dict.fromkeys(("todo", "draft"), "todo"),
    **dict.fromkeys(("done", "completed"), "done"),
    **dict.fromkeys(("dropped", "archived", "superseded"), "dropped"),
}
_TASK_STATUS = {"todo": "todo", "started": "in_progress", "done": "done", "dropped": "dropped"}
_OTHER_STATUS = {"todo": "draft", "started": "active", "done": "completed", "dropped": "archived"}


def shared_status(status: str) -> str:
    return _SHARED_STATUS.get(status, "started")


def node_status(node_type: str, shared: str) -> str:
    return (_TASK_STATUS if node_type == "task" else _OTHER_STATUS)[shared]


def edge_name(node: Node, link: str) -> str:
    if link == "parent":
        return "child_of"
    return "blocked_by" if node.type == "task" else "depends_on"


def may_link(graph: Graph, node: Node, link: str, other: Node) -> bool:
    if node.type == "epic" or node.id == other.id:
        return False
    if link == "blockers" and other.type != node.type:
        return False
    return bool(graph.schema.find_rule(node.type, edge_name(node, link), other.type))


def linked_nodes(graph: Graph, node: Node, link: str) -> list[Node]:
    if link == "parent":
        parent = graph.parent(node)
        others = [parent] if parent else []
    else:
        others = [each.node for each in graph.neighbours(node, edge_name(node, link))]
    return [other for other in others if may_link(graph, node, link, other)]
