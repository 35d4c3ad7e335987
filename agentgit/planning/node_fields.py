"""Works out a node's fields from the record that added it and the edits since.

An edit sets some fields, and names by `after` the versions of them that its writer saw. So edits
to different fields merge, and two to one field that did not see each other are a conflict.
"""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.index import graph_queries
from agentgit.index.queries import records_by_id
from agentgit.index.status_queries import linking_to
from agentgit.model.ids import RecordId
from agentgit.model.pulled import without_overtaken
from agentgit.model.record import NODE_KINDS, Json, Record, make_record
from agentgit.planning.node_values import folded_name
from agentgit.status.view import RevisionView

FIELDS = ("name", "title", "body", "status", "owner")
# Where the record that adds a node keeps each field. An edit keeps them under their own names.
STORED_AS = {field: field for field in FIELDS} | {"title": "summary", "body": "detail"}


class Version(NamedTuple):
    """A value of a field, and the record that set it."""

    value: str
    record: Record

    def as_json(self) -> Json:
        record = self.record
        who = {"agent": record.agent, "author": record.author, "time": record.time}
        return {"value": self.value, "record": record.id} | who


class FieldConflict(NamedTuple):
    """Values that were given to one field by writers who had not seen each other's."""

    field: str
    versions: list[Version]  # oldest first

    def as_json(self) -> Json:
        return {"field": self.field, "versions": [each.as_json() for each in self.versions]}


class NodeFields:
    """Of a field in conflict, `values` has the newest, which is the same in every clone."""

    def __init__(self, record: Record, edits: Sequence[Record] = ()) -> None:
        self.record = record
        self.edits = edits
        self.values = {field: record.field_text(key) for field, key in STORED_AS.items()}
        self.latest: dict[str, list[Record]] = {}  # by field, the edits that none came after
        self.conflicts: list[FieldConflict] = []
        self.updated = record.time
        if edits:
            self.updated = max(edit.time for edit in edits)
            for field in FIELDS:
                self._apply_edits(field)

    def _apply_edits(self, field: str) -> None:
        setting = [edit for edit in self.edits if isinstance(edit.fields.get(field), str)]
        if latest := without_overtaken(latest_versions(setting), setting, field):
            self.latest[field] = latest
            self.values[field] = latest[-1].fields[field]
            versions = [Version(edit.fields[field], edit) for edit in latest]
            if len({version.value for version in versions}) > 1:
                self.conflicts.append(FieldConflict(field, versions))

    @property
    def title(self) -> str:
        return self.values["title"]

    def applied_to(self, record: Record) -> Record:
        """Return the record, under the same id, as it reads with the edits."""
        if not self.latest:
            return record
        edited = {STORED_AS[field]: self.values[field] for field in self.latest}
        return make_record(record.id, record.fields | edited)


def latest_versions(versions: Sequence[Record]) -> list[Record]:
    """Return those that none of the others came after, oldest first."""
    seen = {earlier for version in versions for earlier in version.links.get("after", ())}
    latest = [version for version in versions if version.id not in seen]
    return sorted(latest, key=lambda version: (version.time, version.id))


def fields_of(view: RevisionView, records: Sequence[Record]) -> dict[RecordId, NodeFields]:
    """Return the fields of the nodes that these records added."""
    edits: dict[RecordId, list[Record]] = {record.id: [] for record in records}
    for edit in linking_to(view.index, edits, ["edits"]) if records else ():
        if (node_id := edited_id(edit)) in edits and view.admits(edit):
            edits[node_id].append(edit)
    return {record.id: NodeFields(record, edits[record.id]) for record in records}


def with_edits(view: RevisionView, records: Sequence[Record]) -> list[Record]:
    """Return the records, those that are nodes as they read with their edits."""
    fields = fields_of(view, [record for record in records if record.kind in NODE_KINDS])
    return [fields[each.id].applied_to(each) if each.id in fields else each for each in records]


def edited_id(record: Record) -> RecordId:
    """Return the id of the node that an edit is of. Any other record stands for itself."""
    edited = record.links.get("edits") if record.kind == "edit" else None
    return edited[0] if edited else record.id


def once_named(view: RevisionView, name: str) -> list[NodeFields]:
    """Return the nodes that have this name, or had it."""
    ids = map(edited_id, graph_queries.giving(view.index, "name", folded_name(name)))
    records = [record for record in records_by_id(view.index, ids) if record.kind in NODE_KINDS]
    return list(fields_of(view, records).values())


def named(view: RevisionView, name: str) -> list[Record]:
    """Return the records that added the nodes which have this name."""
    name = folded_name(name)
    return [each.record for each in once_named(view, name) if each.values["name"] == name]
