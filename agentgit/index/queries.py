"""Questions put to the index. Forgotten records are left out unless a caller asks for them."""

from __future__ import annotations

import json

from agentgit.errors import AgentGitError
from agentgit.index.schema import sortable
from agentgit.model.ids import printable, session_slug
from agentgit.model.record import BOOKKEEPING, Record, make_record
from agentgit.store.refs import DEBRIEFS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence

    from agentgit.index.index import Extent, Index

# What `to_record` takes, from `records` or `entries` under the name `r`.
COLUMNS = "r.id, r.stream, r.path, r.data"
EACH = "(SELECT value FROM json_each(?))"
_PAGE = 10_000
_COMMON_LINE = 200  # a line that more anchors share than this points to none of them


class Filter:
    """Which records are wanted. Values of one field are alternatives, but all tags must match."""

    def __init__(
        self,
        kinds: Sequence[str] = (),
        agents: Sequence[str] = (),
        sessions: Sequence[str] = (),
        authors: Sequence[str] = (),
        tags: Sequence[str] = (),
        paths: Sequence[str] = (),
        since: str | None = None,
        until: str | None = None,
        ids: Collection[str] | None = None,
        bookkeeping: bool = False,
    ) -> None:
        self.kinds, self.agents, self.sessions, self.authors = kinds, agents, sessions, authors
        self.tags, self.paths, self.since, self.until = tags, paths, since, until
        self.ids, self.bookkeeping = ids, bookkeeping
        self.moved_ids: Collection[str] = ()  # count as under `paths`, since their code moved there

    def where(self) -> tuple[str, list[object]]:
        """An SQL condition on `records r`, and its parameters."""
        terms: list[tuple[str, Sequence[object]]] = [("1", ())]
        if self.kinds:
            terms.append((f"r.kind IN ({','.join('?' * len(self.kinds))})", self.kinds))
        elif not self.bookkeeping:
            terms.append((f"+r.kind NOT IN {BOOKKEEPING!r}", ()))
        if self.agents:
            terms.append((f"r.agent IN {EACH}", [each(self.agents)]))
        if self.sessions:
            names = each([*self.sessions, *map(session_slug, self.sessions)])
            closed = f"""SELECT json_extract(CAST(data AS TEXT), '$.source') FROM entries
                WHERE +kind = 'session' AND (slug IN {EACH} OR run IN {EACH})"""
            terms.append(
                (f"(r.slug IN {EACH} OR r.run IN {EACH} OR r.id IN ({closed}))", [names] * 4)
            )
        if self.authors:
            mentions = " OR ".join(["instr(lower(r.author), lower(?))"] * len(self.authors))
            terms.append((f"({mentions})", self.authors))
        terms += [("r.n IN (SELECT n FROM tags WHERE tag = ?)", [tag]) for tag in self.tags]
        if self.paths and "." not in self.paths:
            under, bounds = under_paths(self.paths)
            moved = f"SELECT n FROM entries WHERE id IN {EACH}"
            found = f"r.n IN (SELECT n FROM paths WHERE {under} UNION {moved})"
            terms.append((found, [*bounds, each(self.moved_ids)]))
        if self.since:
            terms.append(("r.time >= ?", [sortable(self.since)]))
        if self.until:
            terms.append(("r.time < ?", [self.until]))  # Z sorts after any fraction of that second
        if self.ids is not None:
            terms.append((f"r.id IN {EACH}", [each(self.ids)]))
        return " AND ".join(sql for sql, _ in terms), [
            value for _, given in terms for value in given
        ]


def each(values: Iterable[str]) -> str:
    """The parameter for `EACH`: any number of values in one."""
    return json.dumps([printable(value) for value in values], ensure_ascii=False)


def under_paths(paths: Sequence[str]) -> tuple[str, list[str]]:
    """An SQL condition on the table `paths`, for these files and folders, and its parameters."""
    ranges = [[printable(path) + end for end in ("", "/", "0")] for path in paths]
    inside = """SELECT p.path FROM json_each(?) j CROSS JOIN paths p
        ON p.path >= json_extract(j.value, '$[0]') AND p.path < json_extract(j.value, '$[2]')
        WHERE p.path = json_extract(j.value, '$[0]') OR p.path > json_extract(j.value, '$[1]')"""
    return f"path IN ({inside})", [json.dumps(ranges, ensure_ascii=False)]


def field(name: str) -> str:
    """SQL for a field of the journal entry `r` that has no column."""
    return f"json_extract(CAST(r.data AS TEXT), '$.{name}')"


def to_record(record_id: str, stream: str, path: str, data: bytes) -> Record:
    if stream != DEBRIEFS:
        return make_record(record_id, json.loads(data))
    from agentgit.model.debrief import debrief_record

    record = debrief_record(data)
    if path != record.field_text("path"):
        record.fields |= {"conflicts_with": record.field_text("path"), "path": path}
    return record


def records_where(index: Index, condition: str, values: Sequence[object] = ()) -> list[Record]:
    """The records `r` that meet an SQL condition, which may end in ORDER BY or LIMIT."""
    rows = index.query(f"SELECT {COLUMNS} FROM records r WHERE {condition}", values)
    return [to_record(*row) for row in rows]


def select(index: Index, wanted: Filter, limit: int | None = None) -> list[Record]:
    """Matching records, newest first."""
    where, values = wanted.where()
    values.append(-1 if limit is None else limit)
    return later_first(records_where(index, f"{where} ORDER BY r.time DESC LIMIT ?", values))


def select_in_pages(index: Index, wanted: Filter, limit: int | None) -> Iterator[list[Record]]:
    """As `select`, for more than may fit in memory. Links give the order only within a page."""
    if limit is not None and limit <= _PAGE:
        yield select(index, wanted, limit)
        return
    where, values = wanted.where()
    sql = f"SELECT r.n FROM records r WHERE {where} ORDER BY r.time DESC LIMIT ?"
    numbers = [n for (n,) in index.query(sql, [*values, -1 if limit is None else limit])]
    listed = f"SELECT {COLUMNS} FROM json_each(?) j CROSS JOIN entries r ON r.n = j.value"
    for first in range(0, len(numbers), _PAGE):
        rows = index.query(listed, [json.dumps(numbers[first : first + _PAGE])])
        yield later_first([to_record(*row) for row in rows])


def later_first(records: list[Record]) -> list[Record]:
    """Put each record before those that it follows or links to, whatever the clocks said."""
    unlisted = {record.id: record for record in records}
    oldest_first = []
    for record in reversed(records):
        pending = [(record.id, False)]
        entered: dict[str, Record] = {}
        while pending:
            key, ready = pending.pop()
            if ready:
                oldest_first.append(entered[key])
            elif found := unlisted.pop(key, None):
                entered[key] = found
                earlier = [found.prev, *(k for ids in found.links.values() for k in ids)]
                pending += [(key, True), *((k, False) for k in earlier if k in unlisted)]
    return oldest_first[::-1]


def records_by_id(index: Index, ids: Iterable[str], hidden: bool = False) -> list[Record]:
    """Those of `ids` that are here, oldest first. With `hidden`, forgotten ones too."""
    table = "entries" if hidden else "records"
    sql = f"SELECT {COLUMNS} FROM {table} r WHERE r.id IN {EACH} ORDER BY r.time, r.id"
    return [to_record(*row) for row in index.query(sql, [each(ids)])]


def in_given_order(index: Index, ids: Iterable[str]) -> list[Record]:
    listed = dict.fromkeys(ids)
    found = {record.id: record for record in records_by_id(index, listed)}
    return [found[key] for key in listed if key in found]


def matching_prefix(index: Index, prefix: str, hidden: bool = False) -> list[Record]:
    """Up to five records whose id starts so."""
    start = printable(prefix.strip().lower())
    table = "entries" if hidden else "records"
    sql = f"SELECT {COLUMNS} FROM {table} r WHERE r.id >= ? AND r.id < ? LIMIT 5"
    return [to_record(*row) for row in index.query(sql, [start, start + "g"])] if start else []


def find(index: Index, prefix: str, hidden: bool = False) -> Record:
    """The one record that `prefix` names."""
    found = matching_prefix(index, prefix, hidden)
    if not found:
        raise AgentGitError(
            f"no record starts with {prefix!r}; see `git agent log`, or fetch first"
        )
    if len(found) > 1:
        names = ", ".join(record.id[: max(12, len(prefix) + 4)] for record in found)
        raise AgentGitError(f"{prefix!r} could be {names}; give more of the id")
    return found[0]


def tasks_named(index: Index, name: str) -> list[Record]:
    """The tasks that have `name` as their ticket or title, or else as the start of their id."""
    wanted = printable(name).strip()
    same = f"? COLLATE NOCASE IN ({field('ticket')}, {field('summary')})"
    retired = "SELECT 1 FROM links WHERE target = r.id AND rel = 'retires'"
    named = records_where(index, f"r.kind = 'task' AND {same} AND NOT EXISTS ({retired})", [wanted])
    if named or not wanted:
        return named
    start = wanted.lower()
    return records_where(index, "+r.kind = 'task' AND r.id >= ? AND r.id < ?", [start, start + "g"])


def find_task(index: Index, name: str) -> Record:
    found = tasks_named(index, name)
    if len(found) > 1:
        names = ", ".join(task.short_id for task in found[:5])
        raise AgentGitError(f"{name!r} could be the tasks {names}; give the id of one")
    if not found:
        raise AgentGitError(f"{name!r} is no task's id or ticket; see `git agent task list`")
    return found[0]


def anchored_to(
    index: Index, paths: Iterable[str], keys: Iterable[str], kinds: Collection[str] = ()
) -> list[str]:
    """The ids of records anchored in one of `paths` or on one of the lines `keys`, oldest first."""
    rare = (
        f"SELECT key FROM marks WHERE key IN {EACH} GROUP BY key HAVING count(*) <= {_COMMON_LINE}"
    )
    numbers = (
        f"SELECT n FROM paths WHERE path IN {EACH} UNION SELECT n FROM marks WHERE key IN ({rare})"
    )
    sql = f"SELECT id, kind FROM records WHERE n IN ({numbers}) ORDER BY time, id"
    rows = index.query(sql, [each(paths), each(keys)])
    return [record_id for record_id, kind in rows if not kinds or kind in kinds]


def has_news(index: Index, since: Extent | None, paths: Iterable[str], keys: Iterable[str]) -> bool:
    """Whether `anchored_to` might now give other records than it did at an earlier extent."""
    now = index.extent()
    if not now or not since or now[0] != since[0] or now[1] < since[1]:
        return True
    sql = f"""SELECT 1 FROM paths WHERE n > ? AND path IN {EACH}
        UNION ALL SELECT 1 FROM marks WHERE n > ? AND key IN {EACH}
        UNION ALL SELECT 1 FROM links WHERE n > ? AND rel = 'forgets' LIMIT 1"""
    last = since[1]
    return bool(index.query(sql, [last, each(paths), last, each(keys), last]))


def replacements(
    index: Index, ids: Iterable[str], relations: Sequence[str] = ("supersedes", "retires")
) -> dict[str, list[tuple[str, str]]]:
    """For each of `ids` that later records link to in one of these ways: each one's id, and how.

    A debrief cannot hold links, so a `link` record holds them and names the debrief as `source`.
    """
    source = f"CASE r.kind WHEN 'link' THEN {field('source')} END"
    sql = f"""SELECT l.target, coalesce({source}, r.id), l.rel
        FROM json_each(?) j CROSS JOIN links l ON l.target = j.value
        CROSS JOIN records r USING (n) WHERE +l.rel IN {EACH} ORDER BY r.time"""
    later: dict[str, list[tuple[str, str]]] = {}
    for target, record_id, relation in index.query(
        sql, [each(dict.fromkeys(ids)), each(relations)]
    ):
        later.setdefault(target, []).append((record_id, relation))
    return later


def of_runs(index: Index, runs: Iterable[str]) -> list[Record]:
    """The records of some runs, with the debriefs that closed them; oldest first."""
    sql = f"SELECT {COLUMNS} FROM records r WHERE r.run IN {EACH} ORDER BY r.time"
    records = [to_record(*row) for row in index.query(sql, [each(filter(None, runs))])]
    closers = [record.source for record in records if record.kind == "session"]
    return records + records_by_id(index, closers)


def knows_session(index: Index, session: str) -> bool:
    return bool(
        index.query("SELECT 1 FROM entries WHERE slug = ? LIMIT 1", [session_slug(session)])
    )


def skipped(index: Index) -> list[tuple[str, str, str]]:
    """The stream, path and reason of each file in the refs that is not a sound record."""
    return index.query("SELECT stream, path, reason FROM skipped")
