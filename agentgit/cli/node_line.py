"""A node of the planning graph as one line."""

from agentgit.cli.output import Piece
from agentgit.service.nodes import Node

STATUS_STYLES = {
    **dict.fromkeys(("in_progress", "active"), "cyan"),
    **dict.fromkeys(("done", "completed", "decided"), "green"),
    **dict.fromkeys(("blocked", "open"), "red"),
    "dropped": "dim",
}


def node_line(node: Node, lead_in: str = "") -> list[Piece]:
    """Return a node as `feature checkout (active): One-click checkout`."""
    line = [(f"{lead_in}{node.type} ", ""), (node.label, "yellow")]
    if node.status:
        line.append((f" ({node.status})", STATUS_STYLES.get(node.status, "dim")))
    return [*line, (f": {node.title}", "")]
