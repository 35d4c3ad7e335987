"""Finds the threads of linked records, and gives each record of a thread a cell in a grid."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from agentgit.model.ids import RecordId
from agentgit.model.record import DeadEndRecord, DecisionRecord, Record
from agentgit.service.report import Report

AFTER = "after"  # the relation of a decision to the dead ends that its session met before it
_MAX_COLUMNS_KEPT_CLEAR = 10


class Edge(NamedTuple):
    earlier: RecordId
    later: RecordId
    relation: str


class Thread(NamedTuple):
    """One connected part of the graph."""

    records: list[Record]  # oldest first
    edges: list[Edge]


class Cell(NamedTuple):
    column: int
    row: int


def find_threads(report: Report) -> list[Thread]:
    """Returns the threads, the most recently active first."""
    parents: dict[RecordId, RecordId] = {}  # a union-find forest

    def root(record_id: RecordId) -> RecordId:
        while parents.setdefault(record_id, record_id) != record_id:
            parents[record_id] = parents[parents[record_id]]
            record_id = parents[record_id]
        return record_id

    edges = _edges(report)
    for edge in edges:
        parents[root(edge.earlier)] = root(edge.later)
    threads: dict[RecordId, Thread] = {}
    for record in reversed(report.records.values()):
        if record.id in parents:
            threads.setdefault(root(record.id), Thread([], [])).records.append(record)
    for edge in edges:
        threads[root(edge.later)].edges.append(edge)
    for thread in threads.values():
        thread.records.reverse()
    return list(threads.values())


def lay_out(records: list[Record], edges: list[Edge]) -> dict[RecordId, Cell]:
    """Puts each record one column past all that it follows, and level with the first if it fits."""
    predecessors: dict[RecordId, list[RecordId]] = {record.id: [] for record in records}
    for edge in edges:
        if edge.earlier in predecessors and edge.later in predecessors:
            predecessors[edge.later].append(edge.earlier)
    try:
        order = list(TopologicalSorter(predecessors).static_order())
    except CycleError:  # debriefs may supersede each other
        order = list(predecessors)
    cells: dict[RecordId, Cell] = {}
    first_free_row: Counter[int] = Counter()  # by column
    for record_id in order:
        earlier = [cells[other] for other in predecessors[record_id] if other in cells]
        column = 1 + max((cell.column for cell in earlier), default=-1)
        row = max(first_free_row[column], min((cell.row for cell in earlier), default=0))
        # An edge that skips columns keeps its row clear in them.
        for cell in earlier:
            end = min(column, cell.column + _MAX_COLUMNS_KEPT_CLEAR)
            for skipped in range(cell.column + 1, end):
                if cell.row >= first_free_row[skipped]:
                    row = max(row, first_free_row[skipped])
                    first_free_row[skipped] = cell.row + 1
        cells[record_id] = Cell(column, row)
        first_free_row[column] = row + 1
    return cells


def _edges(report: Report) -> list[Edge]:
    """Returns the stated links, and one from each dead end to its session's next decision."""
    relations: dict[tuple[RecordId, RecordId], str] = {}
    for earlier, backlinks in report.backlinks.items():
        for later, relation in backlinks:
            if later in report.records and later != earlier and relation != "retires":
                relations[earlier, later] = relation
    for session in report.sessions.values():
        dead_ends: list[RecordId] = []
        for record in session.records:
            if isinstance(record, DeadEndRecord):
                dead_ends.append(record.id)
            elif isinstance(record, DecisionRecord):
                for dead_end in dead_ends:
                    relations.setdefault((dead_end, record.id), AFTER)
                dead_ends = []
    return [Edge(earlier, later, relation) for (earlier, later), relation in relations.items()]
