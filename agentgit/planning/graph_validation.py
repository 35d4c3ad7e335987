"""Finds what is wrong with the graph. Merging two sound graphs, or a new schema, can break one."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, TypeVar

from agentgit.errors import AgentGitError
from agentgit.index.graph_queries import all_edge_records
from agentgit.model.ids import RecordId, short_id
from agentgit.model.record import Json
from agentgit.model.times import today
from agentgit.planning.edges import Edge, known_edges
from agentgit.planning.graph import Graph
from agentgit.planning.graph_schema import SCHEMA_FILE
from agentgit.planning.implied_edges import implied_edges
from agentgit.planning.nodes import Node

Key = TypeVar("Key", bound=str)

_WARNINGS = ("no-owner", "missing-end")
_MAX_CYCLES = 20  # for each name of edge
_MAX_NAMED = 12


class Problem(NamedTuple):
    code: str
    message: str
    nodes: list[RecordId]

    @property
    def is_error(self) -> bool:
        return self.code not in _WARNINGS

    def as_json(self) -> Json:
        return {"severity": "error" if self.is_error else "warning"} | self._asdict()


class Validation(NamedTuple):
    nodes: int
    edges: int
    problems: list[Problem]  # errors first


def validate(graph: Graph) -> Validation:
    """Check every node but the dropped ones, and every edge between them."""
    every_node = {node.id: node for node in graph.nodes()}
    nodes = {key: node for key, node in every_node.items() if node.status != "dropped"}
    dropped = every_node.keys() - nodes.keys()
    stored = all_edge_records(graph.index)
    edges = known_edges(graph.view, stored, implied_edges(graph.view, nodes.keys()))
    edges = [edge for edge in edges if dropped.isdisjoint((edge.source, edge.target))]
    edges.sort(key=lambda edge: edge.key)

    problems = [problem for node in nodes.values() for problem in _node_problems(graph, node)]
    problems += _shared_names(nodes)
    ordering: dict[str, list[Edge]] = {}
    day = today()
    for edge in edges:
        source = nodes.get(edge.source)
        target = nodes.get(edge.target)
        if source and target:
            rule = graph.schema.find_rule(source.type, edge.type, target.type)
            if rule is None:
                said = f"{source.label} {edge.type} {target.label}"
                message = f"the schema has no such edge as {said}; unlink it, or allow it"
                problems.append(Problem("wrong-edge", message, [source.id, target.id]))
            elif rule.acyclic and edge.holds_on(day):
                ordering.setdefault(edge.type, []).append(edge)
        elif present := source or target:
            missing = short_id(edge.target if source else edge.source)
            message = f"{present.label} is linked to {missing}, which was forgotten or not fetched"
            problems.append(Problem("missing-end", message, [present.id]))
    for name, ordered in ordering.items():
        for cycle in cycles((edge.source, edge.target) for edge in ordered):
            problems.append(_cycle_problem(name, [nodes[key] for key in cycle]))
    problems.sort(key=lambda problem: not problem.is_error)
    return Validation(len(nodes), len(edges), problems)


def _node_problems(graph: Graph, node: Node) -> Iterator[Problem]:
    for conflict in node.conflicts:
        remedy = f"pick one with `git agent graph {_command_to_set(node, conflict.field)}`"
        count = len(conflict.versions)
        message = f"{node.label} has {count} versions of its {conflict.field}; {remedy}"
        yield Problem("conflict", message, [node.id])
    node_type = graph.schema.types.get(node.type)
    if node_type is None:
        message = f"{node.label} has the unknown type {node.type}; add that to {SCHEMA_FILE}"
        yield Problem("wrong-type", message, [node.id])
        return
    if node_type.needs_owner and not node.owner and not node.ended:
        remedy = f"run `git agent graph {_command_to_set(node, 'owner')}`"
        yield Problem("no-owner", f"the {node.type} {node.label} has no owner; {remedy}", [node.id])
    if not node.ended:
        try:
            graph.schema.status(node.type, node.status)
        except AgentGitError as error:
            yield Problem("wrong-status", f"{node.label}: {error}", [node.id])


def _command_to_set(node: Node, field: str) -> str:
    if field == "name":
        return f"rename {short_id(node.id)} NAME"
    return f"edit {node.label} --{field} {field.upper()}"


def _shared_names(nodes: dict[RecordId, Node]) -> Iterator[Problem]:
    holders: dict[str, list[RecordId]] = {}
    for node in nodes.values():
        holders.setdefault(node.name, []).append(node.id)
    for name, ids in holders.items():
        if name and len(ids) > 1:
            listed = ", ".join(map(short_id, ids[:_MAX_NAMED]))
            yield Problem("shared-name", f"{listed} are all named {name}; rename all but one", ids)


def cycles(edges: Iterable[tuple[Key, Key]]) -> Iterator[list[Key]]:
    """Yield the cycles among pairs of source and target, each with its start again at the end."""
    sources: dict[Key, list[Key]] = {}
    for source, target in edges:
        sources.setdefault(target, []).append(source)
    for _ in range(_MAX_CYCLES):
        try:
            TopologicalSorter(sources).prepare()
        except CycleError as error:
            cycle = error.args[1]
            sources[cycle[1]].remove(cycle[0])
            yield cycle
        else:
            return


def _cycle_problem(name: str, cycle: list[Node]) -> Problem:
    labels = [node.label for node in cycle]
    if len(labels) > _MAX_NAMED:
        labels[_MAX_NAMED - 1 : -1] = ["..."]
    message = f"a cycle of {name}: {' -> '.join(labels)}; unlink one of these edges"
    return Problem("cycle", message, [node.id for node in cycle[:-1]])


def closes_cycle(graph: Graph, source: Node, edge_name: str, target: Node) -> bool:
    """Whether this edge would complete a cycle that `validate` reports."""
    rule = graph.schema.rule(source.type, edge_name, target.type)
    if rule.is_reversed:
        source, target = target, source
        rule = graph.schema.rule(source.type, rule.reverse, target.type)
    reached = {target.id}
    level = {target.id} if rule.acyclic else set()
    while level:
        edges = (edge for found in graph.edges_of(level).values() for edge in found)
        level = {edge.target for edge in edges if edge.type == rule.name} - reached
        reached |= level
    return source.id in reached
