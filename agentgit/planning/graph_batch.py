"""Writes to the planning graph. All the changes in a batch are stored in one commit, or none."""

from collections.abc import Callable
from typing import Any

from agentgit.errors import AgentGitError
from agentgit.index import graph_queries
from agentgit.index.queries import records_by_id
from agentgit.model.ids import RecordId, short_id
from agentgit.model.record import Json, Record
from agentgit.model.times import today
from agentgit.planning import node_values
from agentgit.planning.edges import Edge, EdgeKey, standing_edge, versions_by_edge
from agentgit.planning.graph import Graph
from agentgit.planning.implied_edges import implied_edges
from agentgit.planning.node_fields import STORED_AS, NodeFields, fields_of, latest_versions
from agentgit.planning.nodes import KIND_OF_TYPE, Node
from agentgit.planning.record_queue import BeforeWrite, RecordQueue, Written
from agentgit.planning.task_moves import entry_for_move
from agentgit.planning.tasks import STATUS_AFTER, Task, moves_of
from agentgit.status.view import RevisionView
from agentgit.store.refs import JOURNALS, LOCAL

_MOVE_TO = {status: move for move, status in STATUS_AFTER.items()}
# A plan belongs to no branch: a change to it counts at once, wherever it was written.
_NO_CHECKOUT: Json = {"head": None, "branch": None}
# Briefs and documents go by links, so an edit to one of these statuses also holds such a link.
_CLOSING_LINKS = {
    ("decision", "superseded"): "retires",
    ("open_question", "answered"): "answers",
    ("open_question", "moot"): "answers",
    ("risk", "mitigated"): "answers",
    ("risk", "accepted"): "answers",
}
# For the same reason, these edges from a decision are links of the journal's too.
_LASTING_EDGES = ("supersedes", "answers")


class Batch:
    """Each call checks its change at once, and queues it. One that is refused queues nothing.

    A queued record has a stand-in for its id, which later contents may use as the real one.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._queue = RecordQueue()
        self._nodes: dict[RecordId, Node] = {}  # those changed here, as they will be
        self._fields: dict[RecordId, NodeFields] = {}
        self._moves: dict[RecordId, list[Record]] = {}
        self._names: dict[str, RecordId] = {}  # those given here
        self._versions: dict[EdgeKey, list[Record]] = {}
        self._implied: dict[EdgeKey, Edge] = {}
        self._new: set[RecordId] = set()
        self._edges_read: set[RecordId] = set()

    def __len__(self) -> int:
        return len(self._queue.records)

    @property
    def last_id(self) -> RecordId:
        return self._queue.records[-1].id

    def ids_since(self, length: int) -> list[RecordId]:
        """Return the stand-ins of what was queued since the batch had this length."""
        return [record.id for record in self._queue.records[length:]]

    def find(self, name: str) -> Node:
        """As `Graph.find`, but it also knows the names given in this batch."""
        node = self._nodes.get(self._names.get(node_values.folded_name(name), RecordId("")))
        node = node or self.graph.find(name)
        return self._nodes.get(node.id, node)

    def is_taken(self, name: str) -> bool:
        return self._holder_of(name) is not None

    def note_as_seen(self, node: Node) -> None:
        """Fix now which versions a later `edit` comes after. Any that come meanwhile conflict."""
        self._fields_of(node)
        self._moves_of(node)

    def was_ever_linked(self, source: Node, edge: str, target: Node) -> bool:
        source, name, target, _ = self._as_stored(source, edge, target)
        key = source.id, name, target.id
        return bool(self._standing(key) or self._versions[key])

    def is_linked_today(self, source: Node, edge: str, target: Node) -> bool:
        """Whether the edge will hold today, once what is queued is stored."""
        source, name, target, _ = self._as_stored(source, edge, target)
        standing = self._standing((source.id, name, target.id))
        return bool(standing and standing.holds_on(today()))

    def record(self, content: Json) -> RecordId:
        """Queue any other record, and return the stand-in for its id."""
        return self._queue.add(content).id

    def add(
        self,
        node_type: str,
        name: str,
        title: str,
        body: str = "",
        status: str = "",
        owner: str = "",
        origin: str = "",
        fields: Json | None = None,
    ) -> Node:
        """Queue a new node. `origin` is its key in what it came from, and `fields` are kept too."""
        node_type = self.graph.schema.node_type(node_type).name
        given = {"name": name, "title": title, "body": body, "status": status, "owner": owner}
        values = self._clean(node_type, given)
        self._check_name(values["name"], None)
        wanted_status = values["status"]
        if node_type == "task" or (node_type, wanted_status) in _CLOSING_LINKS:
            values["status"] = self.graph.schema.status(node_type, "")

        content = {STORED_AS[field]: value for field, value in values.items()}
        content |= {"kind": KIND_OF_TYPE.get(node_type, "node"), "origin": origin}
        if node_type == "task":
            del content["status"]
        elif node_type not in KIND_OF_TYPE:
            content["type"] = node_type
        record = self._queue.add((fields or {}) | _filled(content) | _NO_CHECKOUT)
        self._new.add(record.id)
        self._fields[record.id] = NodeFields(record)
        self._moves[record.id] = []
        node = self._remember(Node.of(self._fields[record.id], record, values["status"]), True)
        return self.edit(node, status=wanted_status)

    def free_name(self, title: str) -> str:
        """Return a name, made from `title`, that no node has."""
        return node_values.unused_name(title, self.is_taken)

    def edit(
        self,
        node: Node,
        *,
        name: str | None = None,
        title: str | None = None,
        body: str | None = None,
        status: str | None = None,
        owner: str | None = None,
    ) -> Node:
        """Queue the values that differ, or that settle a conflict. Return the node with them."""
        node = self._nodes.get(node.id, node)
        given = {"name": name, "title": title, "body": body, "status": status, "owner": owner}
        disputed = {conflict.field for conflict in node.conflicts}
        changes = {
            field: value
            for field, value in self._clean(node.type, given).items()
            if value != getattr(node, field) or field in disputed
        }
        if not changes:
            return node
        self._check_name(changes.get("name", ""), node.id)
        if "status" in changes and node.ended and self._has_ended_for_good(node):
            raise AgentGitError(f"{node.label} was {node.status}, which lasts; add a new one")

        edited = dict(changes)
        task_status = edited.pop("status", "") if node.type == "task" else ""
        if edited:
            self._queue_edit(node, edited)
        if task_status:
            self._queue_move(node, task_status)
        fields = self._fields_of(node)
        changed = Node.of(
            fields, fields.applied_to(node.record), changes.get("status", node.status)
        )
        unsettled = [each for each in node.conflicts if each.field not in changes]
        return self._remember(changed._replace(conflicts=unsettled), "name" in changes)

    def link(
        self,
        source: Node,
        edge: str,
        target: Node,
        valid_from: str = "",
        valid_until: str = "",
        note: str = "",
    ) -> bool:
        """Queue an edge, or its new dates and note. False if it is there just so."""
        if source.id == target.id:
            raise AgentGitError(f"{source.label} cannot be linked to itself; name another node")
        source, name, target, reverse = self._as_stored(source, edge, target)
        first, until = node_values.clean_dates(valid_from, valid_until)
        note = node_values.clean_body(note)
        key = source.id, name, target.id
        standing = self._standing(key)
        if standing and (standing.valid_from, standing.valid_until) == (first, until):
            if note in ("", standing.note) and len(latest_versions(self._versions[key])) < 2:
                return False
        elif standing:
            _refuse_if_lasting(standing, source, target)
        if standing and not note:
            note = standing.note
        content = _filled({"valid_from": first, "valid_until": until, "detail": note})
        links = {}
        if source.type == "decision" and name in _LASTING_EDGES and not (first or until):
            content["source"] = source.record.id
            links[name] = [target.record.id]
        summary = f"Linked: {self._mention(source)} {name} {self._mention(target)}"
        self._queue_edge(key, content | {"summary": summary, "reverse": reverse}, links)
        return True

    def unlink(self, source: Node, edge: str, target: Node) -> bool:
        """Queue the removal of an edge. False if there is none."""
        if stray := self._standing((source.id, edge, target.id)):  # the schema may not allow it
            name, reverse = edge, stray.reverse
        else:
            source, name, target, reverse = self._as_stored(source, edge, target)
        key = source.id, name, target.id
        standing = self._standing(key)
        if standing is None:
            return False
        _refuse_if_lasting(standing, source, target)
        summary = f"Unlinked: {self._mention(source)} {name} {self._mention(target)}"
        self._queue_edge(key, {"summary": summary, "reverse": reverse, "removed": True}, {})
        return True

    def commit(self, dry_run: bool = False, before_write: BeforeWrite | None = None) -> Written:
        """Store what is queued. `before_write` runs under the store's lock, as for a hold."""
        if not self._queue.records:
            return Written([], {})
        index = self.graph.index
        workspace = index.workspace
        if dry_run:
            return self._queue.store(workspace, dry_run, None)
        workspace.require_writable()
        # Of two sessions in one clone, only one may take a name. The index takes its own lock
        # before the store's, so it is read outside, and again if anything was written meanwhile.
        while True:
            with workspace.store_lock:
                tip = workspace.repo.resolve(LOCAL + JOURNALS)
                if not self._names or tip == index.refs.get(LOCAL + JOURNALS):
                    written = self._queue.store(workspace, dry_run, before_write)
                    break
            index.refresh()
            self.graph = Graph(RevisionView(index))
            for name, node_id in self._names.items():
                if self._nodes[node_id].name == name:
                    self._check_name(name, node_id)
        index.refresh()
        return written

    def _remember(self, node: Node, renamed: bool) -> Node:
        if renamed and node.name:
            self._names[node.name] = node.id
        self._nodes[node.id] = node
        return node

    def _clean(self, node_type: str, given: dict[str, Any]) -> dict[str, str]:
        """Return the values that are not None, as they are stored."""
        cleaners: dict[str, Callable[[str], str]] = {
            "name": node_values.clean_name,
            "title": node_values.clean_title,
            "body": node_values.clean_body,
            "status": lambda typed: node_values.clean_line(
                self.graph.schema.status(node_type, typed), "status", node_values.MAX_STATUS
            ),
            "owner": lambda typed: node_values.clean_line(typed, "owner", node_values.MAX_OWNER),
        }
        return {key: cleaners[key](value) for key, value in given.items() if value is not None}

    def _holder_of(self, name: str, other_than: RecordId | None = None) -> Node | None:
        holders = [self._nodes.get(node.id, node) for node in self.graph.named(name)]
        if name in self._names:
            holders.append(self._nodes[self._names[name]])
        for node in holders:
            if node.name == name and node.status != "dropped" and node.id != other_than:
                return node
        return None

    def _check_name(self, name: str, node_id: RecordId | None) -> None:
        if name and (holder := self._holder_of(name, node_id)):
            raise AgentGitError(
                f"the name {name!r} is taken by the {holder.type} {holder.title[:60]!r}; "
                "choose another, or edit that one"
            )

    def _has_ended_for_good(self, node: Node) -> bool:
        """Only a status that an edit set can be set back. Links cannot be taken back."""
        return node.type in KIND_OF_TYPE or self._fields_of(node).values["status"] != node.status

    def _fields_of(self, node: Node) -> NodeFields:
        if node.id not in self._fields:
            first = records_by_id(self.graph.index, [node.id])
            self._fields |= fields_of(self.graph.view, first)
        return self._fields[node.id]

    def _moves_of(self, node: Node) -> list[Record]:
        if node.id not in self._moves:
            self._moves |= moves_of(self.graph.view, [node.id])
        return self._moves[node.id]

    def _mention(self, node: Node) -> str:
        """How a summary names a node. A new one has no id yet."""
        return f"a new {node.type}" if node.id in self._new else short_id(node.id)

    def _queue_edit(self, node: Node, changes: dict[str, str]) -> None:
        fields = self._fields_of(node)
        links = {"edits": [node.id]}
        if seen := {edit.id for field in changes for edit in fields.latest.get(field, ())}:
            links["after"] = sorted(seen)
        if relation := _CLOSING_LINKS.get((node.type, changes.get("status", ""))):
            links[relation] = [node.record.id]
        # It quotes no other field, which may be held while this edit is published.
        summary = f"Set the {', '.join(changes)} of {self._mention(node)}"
        content = {"kind": "edit", "summary": summary, "links": links}
        edit = self._queue.add(content | changes | _NO_CHECKOUT)
        self._fields[node.id] = NodeFields(fields.record, [*fields.edits, edit])

    def _queue_move(self, node: Node, status: str) -> None:
        if status == "dropped":
            content = {"kind": "link", "summary": f"Retired {self._mention(node)}"}
            self._queue.add(content | {"links": {"retires": [node.id]}} | _NO_CHECKOUT)
            return
        task = Task(self._fields_of(node), self._moves_of(node))
        self._moves[node.id].append(self._queue.add(entry_for_move(task, _MOVE_TO[status], "")))

    def _as_stored(self, source: Node, edge: str, target: Node) -> tuple[Node, str, Node, str]:
        """Return the source, name, target and reverse, the way round that the edge is stored."""
        rule = self.graph.schema.rule(source.type, edge, target.type)
        turn = rule.is_reversed
        if rule.name == rule.reverse:
            turn = target.id < source.id
        if turn:
            return target, rule.reverse, source, rule.name
        return source, rule.name, target, rule.reverse

    def _standing(self, key: EdgeKey) -> Edge | None:
        source_id, _, target_id = key
        if self._new.isdisjoint((source_id, target_id)) and source_id not in self._edges_read:
            self._edges_read.add(source_id)
            stored = graph_queries.edge_records(self.graph.index, [source_id])
            for other, stored_versions in versions_by_edge(stored).items():
                self._versions.setdefault(other, stored_versions)
            self._implied |= {e.key: e for e in implied_edges(self.graph.view, {source_id})}
        versions = self._versions.setdefault(key, [])
        return standing_edge(key, versions) if versions else self._implied.get(key)

    def _queue_edge(self, key: EdgeKey, content: Json, links: Json) -> None:
        source_id, name, target_id = key
        links = links | {"from": [source_id], "to": [target_id]}
        if latest := latest_versions(self._versions[key]):
            links["after"] = sorted(version.id for version in latest)
        content = content | {"kind": "link", "edge": name, "links": links} | _NO_CHECKOUT
        self._versions[key].append(self._queue.add(content))


def _refuse_if_lasting(edge: Edge, source: Node, target: Node) -> None:
    if edge.type in _LASTING_EDGES and edge.type in edge.record.links:
        raise AgentGitError(
            f"{source.label} {edge.type} {target.label} for good; record a new decision instead"
        )


def _filled(content: Json) -> Json:
    return {name: value for name, value in content.items() if value}
