"""Decides whether later records have ended a record, at a revision."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from agentgit.index.status_queries import linking_to
from agentgit.model.ids import RecordId
from agentgit.model.record import Record
from agentgit.status.conflicts import Conflict, conflicts_in
from agentgit.status.link_graph import ENDINGS, LinkGraph
from agentgit.status.merged_work import MergedWork
from agentgit.status.view import RevisionView


class Endings(NamedTuple):
    """What later records say of one record."""

    record: Record
    superseded_by: list[RecordId]
    retired_by: list[RecordId]
    unmerged_successors: list[RecordId]  # they will end it once their work is merged
    conflicts: list[Conflict]

    @property
    def ended(self) -> bool:
        return bool(self.superseded_by or self.retired_by)


def endings_of(view: RevisionView, records: Sequence[Record]) -> list[Endings]:
    """The part of `status_of` that is quick, for choosing among many records before calling it."""
    graph = LinkGraph(view.index, records, admits=view.admits)
    conflicts: dict[RecordId, list[Conflict]] = {}
    for conflict in conflicts_in(graph):
        for party in {*conflict.rivals, conflict.about}:
            conflicts.setdefault(party, []).append(conflict)
    successors = _Successors(view, graph, records)
    found = []
    for record in records:
        endings = Endings(record, [], [], [], conflicts.get(record.id, []))
        for relation, ended_by in zip(
            ENDINGS, (endings.superseded_by, endings.retired_by), strict=True
        ):
            for later in graph.later(record.id, relation):
                if successors.ends(graph.records[later], record):
                    ended_by.append(later)
                else:
                    endings.unmerged_successors.append(later)
        found.append(endings)
    return found


def answered_ids(view: RevisionView, ids: Iterable[RecordId]) -> set[RecordId]:
    """Those of `ids` that a record answers. An answer is knowledge, so it needs no merge."""
    asked = set(ids)
    answers = filter(view.admits, linking_to(view.index, asked, ["answers"]))
    return asked.intersection(key for answer in answers for key in answer.links["answers"])


class _Successors:
    def __init__(self, view: RevisionView, graph: LinkGraph, records: Sequence[Record]) -> None:
        self._graph = graph
        self._merged = MergedWork(view)
        self._later = {key for record in records for key in graph.later(record.id, *ENDINGS)}
        self._merged.prepare(graph.records[key] for key in self._later)

    def ends(self, later: Record, earlier: Record) -> bool:
        """Only merged work ends what stands here. Unmerged work may end its own records."""
        if self._merged.includes(later):
            return True
        if later.branch == earlier.branch and not self._merged.includes(earlier):
            return True
        is_replaced = bool(self._graph.later(later.id, "supersedes"))
        return is_replaced and later.id in self._leading_to_merged_work

    @cached_property
    def _leading_to_merged_work(self) -> set[RecordId]:
        """The records that are merged, or that a merged one supersedes, however indirectly."""
        graph = self._graph
        family = [graph.records[key] for key in graph.with_descendants(self._later, "supersedes")]
        self._merged.prepare(family)
        merged = [record.id for record in family if self._merged.includes(record)]
        return graph.with_ancestors(merged, "supersedes")
