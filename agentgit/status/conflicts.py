"""Finding records that disagree, and that nobody has settled."""

from typing import NamedTuple

from agentgit.index.status_queries import disputing_records
from agentgit.model.ids import RecordId, short_id
from agentgit.model.kinds import KINDS
from agentgit.model.record import Json, Record
from agentgit.status.link_graph import ENDINGS, LinkGraph
from agentgit.status.view import RevisionView


class Conflict(NamedTuple):
    """Records that contradict each other, or that replace one record in different ways."""

    cause: str  # "contradicts" or "supersedes"
    about: RecordId
    rivals: list[RecordId]

    def as_json(self) -> Json:
        return {"cause": self.cause, "about": self.about, "records": self.rivals}

    def __str__(self) -> str:
        names = " and ".join(map(short_id, self.rivals))
        if self.cause == "contradicts":
            return f"{names} contradict each other"
        return f"{names} supersede {short_id(self.about)} differently"

    @property
    def remedy(self) -> str:
        flags = " ".join(f"--supersedes {short_id(rival)}" for rival in self.rivals)
        return f"write a record with {flags}"


def all_conflicts(view: RevisionView) -> list[Conflict]:
    return conflicts_in(LinkGraph(view.index, disputing_records(view.index), admits=view.admits))


def conflicts_in(graph: LinkGraph) -> list[Conflict]:
    """Unmerged work counts too, since a conflict is best settled before the merge."""
    by_rivals: dict[tuple[RecordId, ...], Conflict] = {}
    for target in graph.targets:
        for conflict in _disputes_over(graph, target):
            if len({_statement(graph.records[rival]) for rival in conflict.rivals}) > 1:
                by_rivals.setdefault(tuple(conflict.rivals), conflict)
    return list(by_rivals.values())


def _disputes_over(graph: LinkGraph, target: RecordId) -> list[Conflict]:
    disputes = []
    if len(graph.later(target, "supersedes")) > 1:
        disputes.append(Conflict("supersedes", target, _last_words(graph, target, "supersedes")))
    if target not in graph.records:
        return disputes
    for opponent in graph.later(target, "contradicts"):
        one_side = _last_words(graph, target, "confirms")
        other_side = _last_words(graph, opponent, "confirms")
        if one_side and other_side:
            disputes.append(Conflict("contradicts", target, sorted({*one_side, *other_side})))
    return disputes


def _last_words(graph: LinkGraph, first: RecordId, relation: str) -> list[RecordId]:
    """Of a record and its successors by `relation`, those that nothing supersedes or retires."""
    family = [first, *graph.descendants(first, relation)]
    return sorted(key for key in family if key in graph.records and not graph.later(key, *ENDINGS))


def _statement(record: Record) -> str:
    """Equal for records that say the same, as two confirmations of one record do."""
    own_fields = [field.name for field in KINDS.get(record.kind, ())]
    return repr([record.fields.get(name) for name in ("kind", "summary", "body", *own_fields)])
