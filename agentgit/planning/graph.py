"""Reads the planning graph. It loads only the nodes and edges that are asked for."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index import graph_queries
from agentgit.index.index import Index
from agentgit.index.queries import matching_prefix, records_by_id
from agentgit.model.ids import RecordId, short_id
from agentgit.model.record import Json, Record
from agentgit.model.times import local_day, parse_bound
from agentgit.planning.edges import Edge, edges_in_force
from agentgit.planning.graph_schema import Schema
from agentgit.planning.implied_edges import implied_edges
from agentgit.planning.node_fields import named, once_named
from agentgit.planning.nodes import KIND_OF_TYPE, Node, is_node, journal_nodes, originals
from agentgit.planning.schema_loading import load_schema
from agentgit.planning.tasks import tasks_at, tasks_named
from agentgit.status.view import RevisionView

_MIN_ID_PREFIX = 4
_MAX_NAMED_IN_ERROR = 5
_MAX_QUOTED = 100


class Neighbour(NamedTuple):
    edge: Edge
    node: Node  # at the edge's target

    def as_json(self) -> Json:
        """The edge. Its dates and note are there only if it has them."""
        edge = self.edge
        more = {"valid_from": edge.valid_from, "valid_until": edge.valid_until, "note": edge.note}
        filled = {name: value for name, value in more.items() if value}
        return {"type": edge.type, "target": self.node.reference} | filled


class Graph:
    """The graph as `view` shows it, with the edges that hold today, or on `day`.

    It remembers what it has read, so open another after a write.
    """

    def __init__(self, view: RevisionView, day: str = "") -> None:
        self.view = view
        self.index = view.index
        self.day = day
        self._nodes: dict[RecordId, Node | None] = {}
        self._edges: dict[RecordId, list[Edge]] = {}

    @cached_property
    def schema(self) -> Schema:
        return load_schema(self.index.workspace)

    def find(self, name: str) -> Node:
        """Return the one node that has this name, ticket or start of an id."""
        if node := self.get(name):
            return node
        quoted = repr(name[:_MAX_QUOTED])
        for fields in once_named(self.view, name):
            if new_name := fields.values["name"]:
                raise AgentGitError(f"{quoted} was renamed; it is now {new_name!r}")
        raise AgentGitError(f"{quoted} is no node's name, ticket or id; see `git agent graph list`")

    def get(self, name: str) -> Node | None:
        """As `find`, but None if there is none. A dropped node yields its name to another."""
        name = name.strip()
        found = self.named(name) or self._of_records(self._with_ticket_or_id(name))
        found = [node for node in found if node.status != "dropped"] or found
        if len(found) > 1:
            ids = ", ".join(short_id(node.id) for node in found[:_MAX_NAMED_IN_ERROR])
            raise AgentGitError(f"{name!r} could be the nodes {ids}; give the id of one")
        return found[0] if found else None

    def named(self, name: str) -> list[Node]:
        """Return the nodes with this name. Two clones may each have given it to one."""
        return self._of_records(named(self.view, name))

    def _with_ticket_or_id(self, name: str) -> list[Record]:
        by_id = matching_prefix(self.index, name) if len(name) >= _MIN_ID_PREFIX else []
        if by_id and len(name) >= len(short_id(by_id[0].id)):
            return by_id
        tasks = tasks_named(self.view, name)
        return [task for task in tasks if not task.id.startswith(name.lower())] or by_id

    def from_origin(self, origin: str) -> Node | None:
        """Return the first node that was added with this origin."""
        found = self._of_records(graph_queries.giving(self.index, "origin", origin))
        return found[0] if found else None

    def with_ids(self, ids: Iterable[RecordId]) -> dict[RecordId, Node]:
        """Return those of `ids` that are nodes. A confirmation stands for what it confirms."""
        wanted = list(ids)
        if missing := {key for key in wanted if key not in self._nodes}:
            self._nodes |= dict.fromkeys(missing)
            self._load(records_by_id(self.index, missing))
        return {key: node for key in wanted if (node := self._nodes[key])}

    def nodes(self, *types: str) -> list[Node]:
        """Return the nodes of these types, or of all, oldest first."""
        kinds = [kind for name, kind in KIND_OF_TYPE.items() if name in types or not types]
        records = graph_queries.node_records(self.index, kinds, types or None)
        records.sort(key=lambda record: (record.time, record.id))
        return self._of_records(list(filter(self.view.admits, records)))

    def edges_of(self, ids: Iterable[RecordId]) -> dict[RecordId, list[Edge]]:
        """Return each node's edges in both directions, as seen from it, oldest first."""
        wanted = list(ids)
        if missing := {key for key in wanted if key not in self._edges}:
            stored = graph_queries.edge_records(self.index, missing)
            edges = edges_in_force(self.view, stored, implied_edges(self.view, missing), self.day)
            edges.sort(key=lambda edge: (edge.record.time, edge.key))
            self._edges |= {key: [] for key in missing}
            for edge in edges:
                if edge.source in missing:
                    self._edges[edge.source].append(edge)
                if edge.target in missing:
                    self._edges[edge.target].append(edge.turned())
        return {key: self._edges[key] for key in wanted}

    def neighbours(self, node: Node, *edge_names: str, of_type: str = "") -> list[Neighbour]:
        """Return the nodes at the end of these edges, or of all. Ended ones are among them."""
        edges = self.edges_of([node.id])[node.id]
        rules = self.schema.rules_from(node.type) if edge_names else []
        meant = {(r.name, r.target) for r in rules if not set(edge_names).isdisjoint(r.aliases)}
        if edge_names:
            names = {*edge_names, *(name for name, _ in meant)}
            edges = [edge for edge in edges if edge.type in names]
        others = self.with_ids(edge.target for edge in edges)
        found = []
        for edge in edges:
            other = others.get(edge.target)
            if not other or of_type not in ("", other.type):
                continue
            if not edge_names or edge.type in edge_names or (edge.type, other.type) in meant:
                found.append(Neighbour(edge, other))
        return found

    def parent(self, node: Node) -> Node | None:
        """Return what the node is part of. Of several, a task comes before a feature."""
        parents = [each.node for each in self.neighbours(node, "child_of")]
        return min(parents, key=lambda each: (each.ended, each.type != "task"), default=None)

    def _of_records(self, records: Sequence[Record]) -> list[Node]:
        self._load([record for record in records if not self._nodes.get(record.id)])
        found = (self._nodes.get(record.id) for record in records)
        return list({node.id: node for node in found if node}.values())

    def _load(self, records: Sequence[Record]) -> None:
        firsts = originals(self.index, filter(is_node, records))
        distinct = {record.id: record for record in firsts.values() if is_node(record)}
        tasks = [record for record in distinct.values() if record.kind == "task"]
        others = [record for record in distinct.values() if record.kind != "task"]
        nodes = journal_nodes(self.view, others)
        if tasks:
            nodes += [task.as_node() for task in tasks_at(self.view, tasks, self.day)]
        self._nodes |= {node.id: node for node in nodes}
        self._nodes |= {key: self._nodes.get(first.id) for key, first in firsts.items()}


@contextmanager
def open_graph(index: Index, as_of: str | None = None) -> Iterator[Graph]:
    """The graph as it is, or as it was at the end of the day `as_of`."""
    if as_of is None:
        with RevisionView(index) as view:
            yield Graph(view)
        return
    until = parse_bound(as_of, "--as-of", end=True)
    with RevisionView(index, admits=lambda record: f"{record.time[:19]}Z" <= until) as view:
        yield Graph(view, local_day(until))
