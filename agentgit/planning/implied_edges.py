"""The edges that journal entries state by themselves, with no `graph link`."""

from collections.abc import Collection, Iterator

from agentgit.index.queries import records_by_id
from agentgit.index.status_queries import linking_to
from agentgit.model.ids import RecordId
from agentgit.model.record import Record
from agentgit.planning.edges import Edge
from agentgit.planning.nodes import is_node, originals
from agentgit.planning.task_work import tasks_behind, written_for
from agentgit.status.view import RevisionView

# By the kind of a record, the relation of its link, and the kind linked to: the edge and reverse.
_LINK_EDGES = {
    ("task", "depends_on", "task"): ("blocked_by", "blocks"),
    ("decision", "supersedes", "decision"): ("supersedes", "superseded_by"),
    ("decision", "answers", "question"): ("answers", "answered_by"),
}
_RELATIONS = ("depends_on", "supersedes", "answers")
_JOURNAL_KINDS = ("decision", "risk", "question")


def implied_edges(view: RevisionView, ids: Collection[RecordId]) -> list[Edge]:
    """Return those that touch these nodes, each the way round that it would be stored."""
    index = view.index
    own = [record for record in records_by_id(index, ids) if record.kind != "node"]
    if not own:
        return []
    level = [record for record in own if record.kind in _JOURNAL_KINDS]
    while level and (level := linking_to(index, (each.id for each in level), ["confirms"])):
        own += level
    holders = own + linking_to(index, (record.id for record in own), _RELATIONS)
    edges = [*_from_links(view, holders), *_from_tasks(view, own)]
    return [edge for edge in edges if edge.source in ids or edge.target in ids]


def _from_links(view: RevisionView, holders: list[Record]) -> Iterator[Edge]:
    links = [
        (holder, relation, target)
        for holder in holders
        for relation in _RELATIONS
        for target in holder.links.get(relation, ())
        if "confirms" not in holder.links  # a confirmation only repeats its original's links
    ]
    if not links:
        return
    targets = originals(view.index, records_by_id(view.index, {link[2] for link in links}))
    for holder, relation, target_id in links:
        target = targets.get(target_id)
        if target and (names := _LINK_EDGES.get((holder.kind, relation, target.kind))):
            yield Edge(holder.id, names[0], target.id, names[1], holder)


def _from_tasks(view: RevisionView, own: list[Record]) -> Iterator[Edge]:
    entries = {record.id: record for record in own if _is_journalled(record)}
    pairs = [
        (task_id, entries[entry_id])
        for entry_id, task_ids in tasks_behind(view, list(entries.values())).items()
        for task_id in task_ids
    ]
    tasks = [record.id for record in own if record.kind == "task"]
    for task_id, records in written_for(view, tasks).items():
        pairs += [(task_id, record) for record in records if _is_journalled(record)]
    for task_id, record in pairs:
        if record.kind == "decision":
            yield Edge(record.id, "decision_for", task_id, "has_decision", record)
        elif record.kind == "risk":
            yield Edge(task_id, "has_risk", record.id, "risk_for", record)
        else:
            yield Edge(task_id, "has_question", record.id, "question_for", record)


def _is_journalled(record: Record) -> bool:
    """One that was added to the graph has a status, and belongs only where it was linked."""
    is_first = "confirms" not in record.links and "status" not in record.fields
    return record.kind in _JOURNAL_KINDS and is_node(record) and is_first
