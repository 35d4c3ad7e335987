"""What the planning graph adds to a brief: what the work is part of, and what bears on that."""

from collections.abc import Iterator
from typing import NamedTuple

from agentgit.model.record import Record
from agentgit.model.token_count import tokens
from agentgit.planning.graph import Graph
from agentgit.planning.node_code import ancestors
from agentgit.planning.nodes import Node
from agentgit.recall.brief_lines import quoted_text

# The edges whose targets get a line of their own, the most telling first.
_LEAD_INS = {"constrained_by": "Constrained by", "uses": "Uses", "exposes": "Exposes"}
_JOURNAL_TYPES = ("decision", "risk", "open_question")
_SETTLED = ("answered", "deferred", "moot", "mitigated", "accepted", "removed")
_TITLE_TOKENS = 40
_NAME_TOKENS = 15
_BODY_TOKENS = 50


class PlanContext(NamedTuple):
    nodes: list[tuple[str, Node]]  # each with the words that introduce it
    records: list[Record]  # decisions, risks and questions, the nearest first

    def lines(self, room: int) -> list[str]:
        """Return a line for as many nodes as fit in `room` tokens; with bodies, if all do."""
        whole = [_line(lead_in, node, with_body=True) for lead_in, node in self.nodes]
        if tokens("\n".join(whole)) <= room:
            return whole
        lines = []
        for lead_in, node in self.nodes:
            line = _line(lead_in, node, with_body=False)
            room -= tokens(line) + 1
            if room < 0:
                break
            lines.append(line)
        return lines


NO_CONTEXT = PlanContext([], [])


def plan_context(graph: Graph, node: Node) -> PlanContext:
    """A task has its own line in the brief. Any other node is introduced here."""
    parents = [each for each in ancestors(graph, node) if not each.ended]
    introduced = {} if node.type == "task" else {node.id: ("About", node)}
    introduced |= {parent.id: ("Part of", parent) for parent in parents}
    around = list(_standing_neighbours(graph, [node, *parents]))
    for edge_name, lead_in in _LEAD_INS.items():
        for name, other in around:
            if name == edge_name:
                introduced.setdefault(other.id, (lead_in, other))
    records = [other.record for _, other in around if other.type in _JOURNAL_TYPES]
    return PlanContext(list(introduced.values()), records)


def _standing_neighbours(graph: Graph, nodes: list[Node]) -> Iterator[tuple[str, Node]]:
    """The parts of these nodes are not read: there may be hundreds, and none is shown."""
    edges = [edge for found in graph.edges_of(node.id for node in nodes).values() for edge in found]
    edges = [edge for edge in edges if edge.reverse != "child_of"]
    others = graph.with_ids(edge.target for edge in edges)
    for edge in edges:
        other = others.get(edge.target)
        if other and not other.ended and other.status not in _SETTLED:
            yield edge.type, other


def _line(lead_in: str, node: Node, with_body: bool) -> str:
    name = quoted_text(f"{node.type} {node.label}", _NAME_TOKENS)
    line = f"{lead_in} {name}: {quoted_text(node.title, _TITLE_TOKENS)}"
    return f"{line} {quoted_text(node.body, _BODY_TOKENS)}" if with_body and node.body else line
