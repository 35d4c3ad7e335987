"""A node of the planning graph, and how every node but a task gets its status."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import records_by_id
from agentgit.index.status_queries import linking_to
from agentgit.model.ids import RecordId, short_id
from agentgit.model.record import NODE_KINDS, Json, Record
from agentgit.planning.node_fields import FieldConflict, NodeFields, fields_of
from agentgit.status.endings import Endings, endings_of
from agentgit.status.view import RevisionView

# The types whose nodes are ordinary records, and the kind of each. Any other has the kind `node`.
KIND_OF_TYPE = {"task": "task", "decision": "decision", "risk": "risk", "open_question": "question"}
_TYPE_OF_KIND = {kind: node_type for node_type, kind in KIND_OF_TYPE.items()}
_STATUS_OF_JOURNAL_ENTRY = {"decision": "decided", "risk": "identified", "question": "open"}
_STATUS_ONCE_ANSWERED = {("risk", "identified"): "mitigated", ("question", "open"): "answered"}
_UNDECIDED = {"decision": ("proposed", "discussing"), "open_question": ("open",)}


class Node(NamedTuple):
    """A node as it stands. Its id is that of the record that added it, and never changes."""

    id: RecordId
    type: str
    name: str  # empty if it has none
    title: str
    body: str
    status: str
    owner: str
    record: Record  # with the edits applied. Of a confirmed record, its latest confirmation
    conflicts: list[FieldConflict]
    updated: str

    @classmethod
    def of(cls, fields: NodeFields, record: Record, status: str) -> "Node":
        values = fields.values
        return cls(
            id=fields.record.id,
            type=type_of(fields.record),
            name=values["name"],
            title=values["title"],
            body=values["body"],
            status=status,
            owner=values["owner"],
            record=record,
            conflicts=fields.conflicts,
            updated=fields.updated,
        )

    @property
    def ticket(self) -> str:
        return self.record.field_text("ticket")

    @property
    def label(self) -> str:
        """What a person would type to name it."""
        return self.name or self.ticket or short_id(self.id)

    @property
    def reference(self) -> str:
        """What JSON names it by."""
        return self.name or self.id

    @property
    def ended(self) -> bool:
        return self.status in ("superseded", "dropped")

    @property
    def is_undecided(self) -> bool:
        """Whether it is a decision or a question that still holds up the tasks it blocks."""
        return self.status in _UNDECIDED.get(self.type, ())

    def as_json(self) -> Json:
        return {
            "id": self.id,
            "name": self.name or None,
            "type": self.type,
            "title": self.title,
            "body": self.body,
            "status": self.status or None,
            "owner": self.owner or None,
            "ticket": self.ticket or None,
            "updated": self.updated,
            "conflicts": [conflict.as_json() for conflict in self.conflicts],
        }


def type_of(record: Record) -> str:
    return _TYPE_OF_KIND.get(record.kind) or record.field_text("type")


def is_node(record: Record) -> bool:
    """The risk that blocking a task writes is part of that task, and no node of its own."""
    if record.kind == "node":
        return record.field_text("type") not in ("", *KIND_OF_TYPE)
    return record.kind in NODE_KINDS and not record.move


def originals(index: Index, records: Iterable[Record]) -> dict[RecordId, Record]:
    """Return, by id, the record that each of these confirms at any remove, or else itself."""
    found = {record.id: record for record in records}
    while True:
        confirming = {key: each.links.get("confirms") for key, each in found.items()}
        wanted = {key: confirmed[0] for key, confirmed in confirming.items() if confirmed}
        earlier = {r.id: r for r in records_by_id(index, wanted.values())} if wanted else {}
        if not earlier:
            return found
        found |= {key: earlier[other] for key, other in wanted.items() if other in earlier}


def journal_nodes(view: RevisionView, records: Sequence[Record]) -> list[Node]:
    """Return the nodes that these records added. None may be a task."""
    if not records:
        return []
    fields = fields_of(view, records)
    current = _follow_confirmations(view, records)
    answered = _answered(view, current)
    nodes = []
    for record in records:
        own = fields[record.id]
        endings = current[record.id]
        status = own.values["status"] or _STATUS_OF_JOURNAL_ENTRY.get(record.kind, "")
        if endings.superseded_by:
            status = "superseded"
        elif endings.retired_by:
            status = status if status == "superseded" else "dropped"
        elif record.id in answered:
            status = _STATUS_ONCE_ANSWERED.get((record.kind, status), status)
        nodes.append(Node.of(own, own.applied_to(endings.record), status))
    return nodes


def _follow_confirmations(view: RevisionView, records: Sequence[Record]) -> dict[RecordId, Endings]:
    """Return the endings of each record, or of the confirmation that has taken its place."""
    found: dict[RecordId, Endings] = {}
    pending = {record.id: record for record in records}
    while pending:
        level = dict(zip(pending, endings_of(view, list(pending.values())), strict=True))
        found |= level
        superseded = {each.record.id: key for key, each in level.items() if each.superseded_by}
        successors = {later for each in level.values() for later in each.superseded_by}
        pending = {}
        for later in records_by_id(view.index, successors) if successors else ():
            for confirmed in superseded.keys() & later.links.get("confirms", ()):
                pending[superseded[confirmed]] = later
    return found


def _answered(view: RevisionView, current: dict[RecordId, Endings]) -> set[RecordId]:
    """Return the nodes that a record answers. An edit says the status itself, and is left out."""
    node_of = {}
    for node_id, endings in current.items():
        if endings.record.kind in ("risk", "question"):
            node_of[node_id] = node_of[endings.record.id] = node_id
    answered: set[RecordId] = set()
    for answer in linking_to(view.index, node_of, ["answers"]) if node_of else ():
        if answer.kind != "edit" and view.admits(answer):
            answered.update(node_of[key] for key in answer.links["answers"] if key in node_of)
    return answered
