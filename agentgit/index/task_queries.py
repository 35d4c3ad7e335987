"""Finds tasks, and the records that belong to them."""

from collections.abc import Iterable

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, field, later_first, records_by_id, records_where
from agentgit.index.schema import sortable
from agentgit.model.ids import RecordId, SessionId, printable, session_slug
from agentgit.model.record import BOOKKEEPING, Record

_NOT_JOURNAL_ENTRIES = (*BOOKKEEPING, "task", "node", "debrief")
_READY_CACHE = "ready tasks"


def task_records(index: Index) -> list[Record]:
    """Return every task, oldest first."""
    return records_where(index, "r.kind = 'task' ORDER BY r.time")


def tasks_that_may_be_ready(index: Index, moves: Iterable[str]) -> list[Record]:
    """Return every task that is ready, oldest first, and few that are not.

    It leaves out those that were moved and never reset, and those that plainly wait: on a task
    that nothing has moved or ended, by an edge that never had dates and was never unlinked.
    """
    cache = index.workspace.cache
    extent = index.extent()
    ids = cache.get(_READY_CACHE, extent) if extent else None
    if ids is None:
        ids = _ids_that_may_be_ready(index, moves)
        if extent:
            cache.put(_READY_CACHE, extent, ids)
    return records_by_id(index, ids)


def _ids_that_may_be_ready(index: Index, moves: Iterable[str]) -> list[RecordId]:
    is_moved = f"""EXISTS (SELECT 1 FROM records r
        WHERE r.task != '' AND r.task = t.id AND {field("move")} IN {EACH})"""
    sql = f"""WITH
        unmoved AS MATERIALIZED (
            SELECT id FROM records t WHERE kind = 'task' AND NOT {is_moved}),
        untouched AS MATERIALIZED (SELECT id FROM unmoved WHERE NOT EXISTS (
            SELECT 1 FROM links WHERE target = id AND rel IN ('supersedes', 'retires'))),
        blockers AS (
            SELECT {field("links.from[0]")} AS waiting, u.id AS awaited,
                coalesce({field("removed")}, {field("valid_from")}, {field("valid_until")}) AS odd
            FROM untouched u CROSS JOIN links l ON l.target = u.id AND l.rel = 'to'
            CROSS JOIN records r USING (n)
            WHERE {field("edge")} = 'blocked_by' AND {field("reverse")} = 'blocks'
            UNION ALL SELECT r.id, u.id, NULL
            FROM untouched u CROSS JOIN links l ON l.target = u.id AND l.rel = 'depends_on'
            CROSS JOIN records r USING (n))
        SELECT id FROM unmoved
        UNION SELECT r.task FROM records r
            WHERE r.task != '' AND +r.kind = 'plan' AND {field("move")} = 'reset'
        EXCEPT SELECT waiting FROM blockers GROUP BY waiting, awaited HAVING count(odd) = 0"""
    of_tasks = f"SELECT id FROM entries WHERE +kind = 'task' AND id IN ({sql})"
    return [task_id for (task_id,) in index.query(of_tasks, [each(moves)])]


def tasks_once_called(index: Index, name: str) -> list[Record]:
    """Return the tasks whose ticket is `name`, or whose title is or was, in any case."""
    same = f"?1 COLLATE NOCASE IN ({field('ticket')}, {field('summary')})"
    retitled = f"""SELECT {field("links.edits[0]")} FROM records r
        WHERE r.kind = 'edit' AND {field("title")} = ?1 COLLATE NOCASE"""
    condition = f"r.kind = 'task' AND ({same} OR r.id IN ({retitled}))"
    return records_where(index, condition, [printable(name)])


def tasks_with_id_prefix(index: Index, prefix: str) -> list[Record]:
    start = printable(prefix).lower()
    return records_where(index, "+r.kind = 'task' AND r.id >= ? AND r.id < ?", [start, start + "g"])


def moves_of_tasks(index: Index, tasks: Iterable[RecordId], moves: Iterable[str]) -> list[Record]:
    """Return the records that make one of `moves` on one of `tasks`, oldest first."""
    condition = f"r.task != '' AND r.task IN {EACH} AND {field('move')} IN {EACH}"
    found = records_where(index, f"{condition} ORDER BY r.time DESC", [each(tasks), each(moves)])
    return later_first(found)[::-1]


def entries_without_task(
    index: Index, session: SessionId, after: str, before: str | None
) -> list[Record]:
    """Return a session's journal entries, between two times, that name no task."""
    condition = f"""r.slug = ? AND +r.task = '' AND r.time > ? AND r.time < coalesce(?, '9')
        AND +r.kind NOT IN {_NOT_JOURNAL_ENTRIES!r}"""
    return records_where(index, condition, [session_slug(session), sortable(after), before])
