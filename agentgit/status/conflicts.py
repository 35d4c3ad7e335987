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
    disputed = [target for target in graph.targets if _is_disputed(graph, target)]
    if not disputed:
        return []
    finder = _DisputeFinder(graph)
    rank = {record.id: number for number, record in enumerate(graph.in_order())}
    latest_first = sorted(disputed, key=lambda target: rank.get(target, -1), reverse=True)
    disputes = {target: finder.disputes_over(target) for target in latest_first}
    by_rivals: dict[tuple[RecordId, ...], Conflict] = {}
    for target in disputed:
        for conflict in disputes[target]:
            if len({_statement(graph.records[rival]) for rival in conflict.rivals}) > 1:
                by_rivals.setdefault(tuple(conflict.rivals), conflict)
    return list(by_rivals.values())


def _is_disputed(graph: LinkGraph, target: RecordId) -> bool:
    return len(graph.later(target, "supersedes")) > 1 or bool(graph.later(target, "contradicts"))


class _DisputeFinder:
    """Ask about the latest record first: each answer then saves the earlier ones their walk."""

    def __init__(self, graph: LinkGraph) -> None:
        self._graph = graph
        self._known: dict[str, dict[RecordId, set[RecordId]]] = {"supersedes": {}, "confirms": {}}

    def disputes_over(self, target: RecordId) -> list[Conflict]:
        graph = self._graph
        disputes = []
        if len(graph.later(target, "supersedes")) > 1:
            rivals = self._last_words(target, "supersedes")
            disputes.append(Conflict("supersedes", target, sorted(rivals)))
        if target not in graph.records:
            return disputes
        for opponent in graph.later(target, "contradicts"):
            one_side = self._last_words(target, "confirms")
            other_side = self._last_words(opponent, "confirms")
            if one_side and other_side:
                disputes.append(Conflict("contradicts", target, sorted(one_side | other_side)))
        return disputes

    def _last_words(self, first: RecordId, relation: str) -> set[RecordId]:
        """Of a record and its successors by `relation`, those that nothing has ended."""
        graph = self._graph
        known = self._known[relation]
        found: set[RecordId] = set()
        for key in graph.with_descendants([first], relation, not_beyond=known):
            if key in known:
                found |= known[key]
            elif key in graph.records and not graph.later(key, *ENDINGS):
                found.add(key)
        known[first] = found
        return found


def _statement(record: Record) -> str:
    """Equal for records that say the same, as two confirmations of one record do."""
    own_fields = [field.name for field in KINDS.get(record.kind, ())]
    return repr([record.fields.get(name) for name in ("kind", "summary", "body", *own_fields)])
