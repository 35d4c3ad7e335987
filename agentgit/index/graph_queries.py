"""Finds the records of the planning graph: nodes, their edits, and edges."""

from collections.abc import Collection, Iterable

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, field, records_where
from agentgit.index.schema import sortable
from agentgit.model.ids import RecordId, SessionId, session_slug
from agentgit.model.record import Record

_LINKED = f"r.n IN (SELECT n FROM links WHERE target IN {EACH} AND +rel IN {EACH})"


def node_records(index: Index, kinds: Iterable[str], types: Collection[str] | None) -> list[Record]:
    """Return the records of `kinds`, and those of kind `node` that have one of `types` (or any)."""
    numbers = f"SELECT n FROM entries WHERE kind IN {EACH}"
    if types is None:
        return records_where(index, f"r.n IN ({numbers})", [each([*kinds, "node"])])
    numbers += f" UNION ALL SELECT n FROM links WHERE target IN {EACH} AND rel = 'type'"
    return records_where(index, f"r.n IN ({numbers})", [each(kinds), each(types)])


def giving(index: Index, name: str, value: str) -> list[Record]:
    """Return the records that give a node this `name` or `origin`, now or once, oldest first."""
    return records_where(index, f"{_LINKED} ORDER BY +r.time, +r.id", [each([value]), each([name])])


def edge_records(index: Index, ids: Iterable[RecordId], leaving_as: str = "") -> list[Record]:
    """Return every version of the edges at these nodes, or of those that leave them by a name."""
    if not leaving_as:
        return records_where(index, _LINKED, [each(ids), each(["from", "to"])])
    condition = f"{_LINKED} AND {field('edge')} = ?"
    return records_where(index, condition, [each(ids), each(["from"]), leaving_as])


def records_naming_tasks(index: Index, tasks: Iterable[RecordId]) -> list[Record]:
    return records_where(index, f"r.task != '' AND r.task IN {EACH}", [each(tasks)])


def tasks_started_in(index: Index, sessions: Iterable[SessionId]) -> list[RecordId]:
    sql = f"""SELECT DISTINCT r.task FROM entries r INDEXED BY by_slug
        WHERE r.slug IN {EACH} AND r.task != '' AND {field("move")} = 'start'"""
    return [task for (task,) in index.query(sql, [each(map(session_slug, sessions))])]


def changes_between(
    index: Index, session: SessionId, after: str, before: str | None
) -> list[Record]:
    """Return a session's `change` records between two times."""
    condition = "r.slug = ? AND +r.kind = 'change' AND r.time > ? AND r.time < coalesce(?, '9')"
    return records_where(index, condition, [session_slug(session), sortable(after), before])


def commit_straight_after(index: Index, record: Record) -> list[Record]:
    """Return the next record of the same session, if it credits the lines of a commit."""
    values = [session_slug(record.session), sortable(record.time)]
    following = records_where(index, "r.slug = ? AND r.time > ? ORDER BY r.time LIMIT 1", values)
    return [each for each in following if each.kind == "change" and each.commit]


def all_edge_records(index: Index) -> list[Record]:
    return records_where(index, f"r.kind = 'link' AND {field('edge')} IS NOT NULL")


def origin_was_forgotten(index: Index, origin: str) -> bool:
    sql = """SELECT 1 FROM links given CROSS JOIN entries e USING (n) CROSS JOIN links ending
        ON ending.target = e.id AND ending.rel = 'forgets'
        WHERE given.target = ? AND given.rel = 'origin'"""
    return bool(index.query(sql, [origin]))
