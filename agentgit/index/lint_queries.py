"""The queries that find loose ends in the records."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.index.handoffs import only_debriefs
from agentgit.index.index import Index
from agentgit.index.queries import COLUMNS, EACH, Filter, each, field, records_where, to_record
from agentgit.model.ids import RecordId, RunId
from agentgit.model.kinds import KINDS
from agentgit.model.record import DebriefRecord, Record


class DanglingLink(NamedTuple):
    holder: RecordId
    relation: str
    target: RecordId


def displaced_debriefs(index: Index) -> list[DebriefRecord]:
    """The debriefs whose path another had taken first."""
    return only_debriefs(records_where(index, "r.kind = 'debrief' AND r.path LIKE '.conflicts/%'"))


def debriefs_at(index: Index, path: str) -> list[Record]:
    return records_where(index, "r.kind = 'debrief' AND r.path = ?", [path])


def dangling_links(index: Index, relations: Sequence[str]) -> list[DanglingLink]:
    """The links of these relations, and to tasks, whose target is neither here nor forgotten."""
    sql = f"""SELECT id, rel, target FROM (
            SELECT r.id, l.rel, l.target FROM links l CROSS JOIN records r USING (n)
            WHERE l.rel IN {EACH}
            UNION ALL SELECT id, 'task', task FROM records WHERE task != '') AS link
        WHERE NOT EXISTS (SELECT 1 FROM entries e WHERE e.id = link.target)
        AND NOT EXISTS (SELECT 1 FROM links f WHERE f.target = link.target AND f.rel = 'forgets')"""
    return [DanglingLink(*row) for row in index.query(sql, [each(relations)])]


def last_entries_of_open_runs(index: Index, except_run: RunId) -> list[Record]:
    """The last journal entry of each run that was never closed, oldest first."""
    closing = f"r.kind = 'session' OR (r.kind = 'outcome' AND {field('final')})"
    # Beside `max`, SQLite gives the other columns of the row that has the maximum.
    last = f"""SELECT n, max(time) FROM records
        WHERE +kind IN {tuple(KINDS)!r} AND run NOT IN ('', ?)
        AND run NOT IN (SELECT run FROM entries r WHERE {closing}) GROUP BY run"""
    sql = f"SELECT {COLUMNS} FROM ({last}) CROSS JOIN entries r USING (n) ORDER BY r.time"
    return [to_record(*row) for row in index.query(sql, [except_run])]


def question_and_risk_ids(index: Index, wanted: Filter) -> list[RecordId]:
    """The questions and risks among the wanted records, newest first."""
    where, values = wanted.where()
    sql = f"""SELECT r.id FROM records r WHERE r.kind IN ('question', 'risk') AND {where}
        ORDER BY r.time DESC"""
    return [record_id for (record_id,) in index.query(sql, values)]
