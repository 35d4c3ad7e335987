"""The common queries of the index, and the pieces of SQL from which others are made.

Forgotten records are left out unless a caller asks for them. In the SQL of this folder, a `+`
before a column keeps SQLite from using that column's index, where another one is quicker.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Extent, Index
from agentgit.index.schema import sortable
from agentgit.model.debrief import debrief_record
from agentgit.model.ids import (
    RecordId,
    RepoPath,
    RunId,
    SessionId,
    printable,
    session_slug,
    short_id,
)
from agentgit.model.record import BOOKKEEPING, Json, Record, SessionRecord, make_record
from agentgit.store.refs import DEBRIEFS

# What `to_record` takes, from `records` or `entries` under the name `r`.
COLUMNS = "r.id, r.stream, r.path, r.data"
# A list of any length in one parameter, which `each` makes.
EACH = "(SELECT value FROM json_each(?))"
# The records that search can find. The graph's edges would crowd the rest out.
HAS_WORDS = """+r.kind NOT IN ('change', 'session')
    AND NOT (+r.kind = 'link' AND instr(CAST(r.data AS TEXT), '"edge":'))"""

_PAGE = 10_000
_COMMON_LINE = 200  # a line that more anchors share than this points to none of them
_FEW_AUTHORS = 20
_AFTER_ALL_HEX = "g"


class Condition(NamedTuple):
    """Part of a WHERE clause, with its parameters."""

    sql: str
    values: list[object]


class Filter:
    """Which records are wanted. Values of one field are alternatives, but all tags must match."""

    def __init__(
        self,
        kinds: Sequence[str] = (),
        agents: Sequence[str] = (),
        sessions: Sequence[str] = (),
        authors: Sequence[str] = (),
        tags: Sequence[str] = (),
        paths: Sequence[RepoPath] = (),
        since: str | None = None,
        until: str | None = None,
        ids: Collection[RecordId] | None = None,
        bookkeeping: bool = False,
        moved_ids: Collection[RecordId] = (),
        commit_messages: bool = False,
    ) -> None:
        self.kinds = kinds
        self.agents = agents
        self.sessions = sessions  # the ids of sessions or of runs
        self.authors = authors  # any part of a name or an address
        self.tags = tags
        self.paths = paths  # files or folders
        self.since = since
        self.until = until
        self.ids = ids
        self.bookkeeping = bookkeeping
        self.moved_ids = moved_ids  # they count as under `paths`, since their code moved there
        self.commit_messages = commit_messages  # they are so many that only search wants them

    def where(self) -> Condition:
        """The filter as a condition on `records r`. It is for this folder alone."""
        clauses = ["1"]
        values: list[object] = []
        for condition in self._conditions():
            clauses.append(condition.sql)
            values += condition.values
        return Condition(" AND ".join(clauses), values)

    def _conditions(self) -> Iterator[Condition]:
        if self.kinds:
            yield _of_kinds(self.kinds)
        elif unlisted := self._unlisted_kinds():
            yield Condition(f"+r.kind NOT IN ({','.join(map(repr, unlisted))})", [])
        if self.agents:
            yield Condition(f"r.agent IN {EACH}", [each(self.agents)])
        if self.sessions:
            yield _of_sessions(self.sessions)
        if self.authors:
            yield _by_authors(self.authors)
        if self.tags:
            yield _with_all_tags(self.tags)
        if self.paths and "." not in self.paths:
            yield _about_paths(self.paths, self.moved_ids)
        if self.since:
            yield Condition("r.time >= ?", [sortable(self.since)])
        if self.until:
            # Its Z sorts after any fraction of that second.
            yield Condition("r.time < ?", [self.until])
        if self.ids is not None:
            yield Condition(f"r.id IN {EACH}", [each(self.ids)])

    def _unlisted_kinds(self) -> list[str]:
        unlisted = [] if self.bookkeeping else [*BOOKKEEPING]
        return unlisted if self.commit_messages else [*unlisted, "commit"]


def _of_kinds(kinds: Sequence[str]) -> Condition:
    # Not `EACH`: when SQLite can see that there is one kind, it reads that kind in order of time.
    distinct = dict.fromkeys(kinds)
    return Condition(f"r.kind IN ({','.join('?' * len(distinct))})", [*distinct])


def _of_sessions(sessions: Sequence[str]) -> Condition:
    names = each([*sessions, *map(session_slug, sessions)])
    debriefs = f"""SELECT json_extract(CAST(data AS TEXT), '$.source') FROM entries
        WHERE +kind = 'session' AND (slug IN {EACH} OR run IN {EACH})"""
    return Condition(f"(r.slug IN {EACH} OR r.run IN {EACH} OR r.id IN ({debriefs}))", [names] * 4)


def _by_authors(authors: Sequence[str]) -> Condition:
    if len(authors) <= _FEW_AUTHORS:
        mentions = " OR ".join(["instr(lower(r.author), lower(?))"] * len(authors))
        return Condition(f"({mentions})", [*authors])
    # SQLite refuses a long chain of ORs. This reads the whole table once instead.
    matching = """SELECT author FROM (SELECT DISTINCT author FROM entries) CROSS JOIN json_each(?)
        WHERE instr(lower(author), lower(value))"""
    return Condition(f"r.author IN ({matching})", [each(authors)])


def _with_all_tags(tags: Sequence[str]) -> Condition:
    if len(tags) == 1:
        return Condition("r.n IN (SELECT n FROM tags WHERE tag = ?)", [tags[0]])
    how_many = "SELECT count(DISTINCT value COLLATE NOCASE) FROM json_each(?)"
    tagged = f"SELECT n FROM tags WHERE tag IN {EACH} GROUP BY n HAVING count(*) = ({how_many})"
    return Condition(f"r.n IN ({tagged})", [each(tags)] * 2)


def _about_paths(paths: Sequence[RepoPath], moved_ids: Collection[RecordId]) -> Condition:
    under = under_paths(paths)
    moved = f"SELECT n FROM entries WHERE id IN {EACH}"
    sql = f"r.n IN (SELECT n FROM paths WHERE {under.sql} UNION {moved})"
    return Condition(sql, [*under.values, each(moved_ids)])


def under_paths(paths: Sequence[RepoPath]) -> Condition:
    """A condition on the table `paths`: it is one of these files, or in one of these folders."""
    # `0` is the character after `/`, so all that is in a folder sorts between the last two.
    ranges = [[name, f"{name}/", f"{name}0"] for name in map(printable, paths)]
    inside = """SELECT p.path FROM json_each(?) j CROSS JOIN paths p
        ON p.path >= json_extract(j.value, '$[0]') AND p.path < json_extract(j.value, '$[2]')
        WHERE p.path = json_extract(j.value, '$[0]') OR p.path > json_extract(j.value, '$[1]')"""
    return Condition(f"path IN ({inside})", [json.dumps(ranges, ensure_ascii=False)])


def each(values: Iterable[str]) -> str:
    """The parameter for `EACH`."""
    return json.dumps([printable(value) for value in values], ensure_ascii=False)


def field(name: str) -> str:
    """SQL for a field of the journal entry `r` that has no column."""
    return f"json_extract(CAST(r.data AS TEXT), '$.{name}')"


def sql_limit(limit: int | None) -> int:
    """The parameter for `LIMIT ?`, to which -1 means no limit."""
    return -1 if limit is None else limit


def to_record(record_id: RecordId, stream: str, path: str, data: bytes) -> Record:
    """The record in a row of `COLUMNS`."""
    if stream != DEBRIEFS:
        return make_record(record_id, json.loads(data))
    debrief = debrief_record(data)
    intended_path = debrief.fields["path"]
    if path != intended_path:
        debrief.fields |= {"conflicts_with": intended_path, "path": path}
    return debrief


def records_where(index: Index, condition: str, values: Sequence[object] = ()) -> list[Record]:
    """The records `r` that meet an SQL condition, which may end in ORDER BY or LIMIT."""
    rows = index.query(f"SELECT {COLUMNS} FROM records r WHERE {condition}", values)
    return [to_record(*row) for row in rows]


def select(index: Index, wanted: Filter, limit: int | None = None) -> list[Record]:
    """The matching records, newest first."""
    where, values = wanted.where()
    newest = f"{where} ORDER BY r.time DESC LIMIT ?"
    return later_first(records_where(index, newest, [*values, sql_limit(limit)]))


def select_in_pages(index: Index, wanted: Filter, limit: int | None) -> Iterator[list[Record]]:
    """As `select`, for more than may fit in memory. Links give the order only within a page."""
    if limit is not None and limit <= _PAGE:
        yield select(index, wanted, limit)
        return
    where, values = wanted.where()
    sql = f"SELECT r.n FROM records r WHERE {where} ORDER BY r.time DESC LIMIT ?"
    numbers = [n for (n,) in index.query(sql, [*values, sql_limit(limit)])]
    listed = f"SELECT {COLUMNS} FROM json_each(?) j CROSS JOIN entries r ON r.n = j.value"
    for first in range(0, len(numbers), _PAGE):
        rows = index.query(listed, [json.dumps(numbers[first : first + _PAGE])])
        yield later_first([to_record(*row) for row in rows])


def later_first(records: list[Record]) -> list[Record]:
    """Reorder a newest-first list so that each record precedes those it follows or links to.

    Clocks differ between machines, and links do not. This is a depth-first topological sort.
    """
    unvisited = {record.id: record for record in records}
    oldest_first = []
    for start in reversed(records):
        # An id is still to be visited. A record is ready, once all above it has been listed.
        stack: list[RecordId | Record] = [start.id]
        while stack:
            top = stack.pop()
            if isinstance(top, Record):
                oldest_first.append(top)
            elif record := unvisited.pop(top, None):
                stack += [record, record.prev]
                for targets in record.links.values():
                    stack += targets
    return oldest_first[::-1]


def records_by_id(index: Index, ids: Iterable[RecordId], hidden: bool = False) -> list[Record]:
    """Those of `ids` that are here, oldest first. With `hidden`, forgotten ones too."""
    table = "entries" if hidden else "records"
    sql = f"SELECT {COLUMNS} FROM {table} r WHERE r.id IN {EACH} ORDER BY r.time, r.id"
    return [to_record(*row) for row in index.query(sql, [each(ids)])]


def fields_of(index: Index, record_id: RecordId) -> Json:
    """All that is stored of a record that was here a moment ago."""
    for row in index.query(f"SELECT {COLUMNS} FROM entries r WHERE r.id = ?", [record_id]):
        return to_record(*row).fields
    raise AgentGitError(f"record {short_id(record_id)} has just been removed; ask again")


def in_given_order(index: Index, ids: Iterable[RecordId]) -> list[Record]:
    """Those of `ids` that are here, each once, in the order of `ids`."""
    distinct = dict.fromkeys(ids)
    found = {record.id: record for record in records_by_id(index, distinct)}
    return [found[record_id] for record_id in distinct if record_id in found]


def matching_prefix(index: Index, prefix: str, hidden: bool = False) -> list[Record]:
    """Up to five records whose id starts with `prefix`."""
    start = printable(prefix.strip().lower())
    if not start:
        return []
    table = "entries" if hidden else "records"
    sql = f"SELECT {COLUMNS} FROM {table} r WHERE r.id >= ? AND r.id < ? LIMIT 5"
    return [to_record(*row) for row in index.query(sql, [start, start + _AFTER_ALL_HEX])]


def find(index: Index, prefix: str, hidden: bool = False) -> Record:
    """The one record whose id starts with `prefix`."""
    found = matching_prefix(index, prefix, hidden)
    if not found:
        raise AgentGitError(
            f"no record starts with {prefix!r}; see `git agent log`, or fetch first"
        )
    if len(found) > 1:
        names = ", ".join(record.id[: max(12, len(prefix) + 4)] for record in found)
        raise AgentGitError(f"{prefix!r} could be {names}; give more of the id")
    return found[0]


def anchored_to(
    index: Index, paths: Iterable[RepoPath], keys: Iterable[str], kinds: Collection[str] = ()
) -> list[RecordId]:
    """The records anchored in one of `paths`, or on a line hashed in `keys`; oldest first."""
    rare = f"""SELECT key FROM marks WHERE key IN {EACH}
        GROUP BY key HAVING count(*) <= {_COMMON_LINE}"""
    numbers = f"""SELECT n FROM paths WHERE path IN {EACH}
        UNION SELECT n FROM marks WHERE key IN ({rare})"""
    sql = f"SELECT id, kind FROM records WHERE n IN ({numbers}) ORDER BY time, id"
    rows = index.query(sql, [each(paths), each(keys)])
    return [record_id for record_id, kind in rows if not kinds or kind in kinds]


def has_news(
    index: Index, since: Extent | None, paths: Iterable[RepoPath], keys: Iterable[str]
) -> bool:
    """Whether `anchored_to` might now give other records than it did at an earlier extent."""
    now = index.extent()
    if not now or not since:
        return True
    build, last = since
    build_now, last_now = now
    if build_now != build or last_now < last:
        return True
    sql = f"""SELECT 1 FROM paths WHERE n > ? AND path IN {EACH}
        UNION ALL SELECT 1 FROM marks WHERE n > ? AND key IN {EACH}
        UNION ALL SELECT 1 FROM links WHERE n > ? AND rel = 'forgets' LIMIT 1"""
    return bool(index.query(sql, [last, each(paths), last, each(keys), last]))


class IncomingLink(NamedTuple):
    source: RecordId  # the later record
    relation: str


def replacements(
    index: Index, ids: Iterable[RecordId], relations: Sequence[str] = ("supersedes", "retires")
) -> dict[RecordId, list[IncomingLink]]:
    """The links of these relations that point at each of `ids`, oldest first.

    They are the raw links: whether one takes effect here is for `status/` to say. A debrief cannot
    hold links, so a `link` record holds them and names the debrief as its `source`.
    """
    source = f"CASE r.kind WHEN 'link' THEN {field('source')} END"
    sql = f"""SELECT l.target, coalesce({source}, r.id), l.rel
        FROM json_each(?) j CROSS JOIN links l ON l.target = j.value
        CROSS JOIN records r USING (n) WHERE +l.rel IN {EACH} ORDER BY r.time"""
    incoming: dict[RecordId, list[IncomingLink]] = {}
    for target, later, relation in index.query(sql, [each(dict.fromkeys(ids)), each(relations)]):
        incoming.setdefault(target, []).append(IncomingLink(later, relation))
    return incoming


def of_runs(index: Index, runs: Iterable[RunId]) -> list[Record]:
    """The records of some runs, oldest first, and then the debriefs that closed those runs."""
    records = records_where(index, f"r.run IN {EACH} ORDER BY r.time", [each(filter(None, runs))])
    debriefs = [record.source for record in records if isinstance(record, SessionRecord)]
    return records + records_by_id(index, debriefs)


def knows_session(index: Index, session: SessionId) -> bool:
    """Whether any record here was written by `session`."""
    sql = "SELECT 1 FROM entries WHERE slug = ? LIMIT 1"
    return bool(index.query(sql, [session_slug(session)]))


def knows_kind(index: Index, kind: str) -> bool:
    """Whether any record here is of `kind`, which may be one that a later release wrote."""
    return bool(index.query("SELECT 1 FROM entries WHERE kind = ? LIMIT 1", [kind]))


class SkippedFile(NamedTuple):
    """A file in the record refs that is not a sound record."""

    stream: str
    path: str
    reason: str


def skipped(index: Index) -> list[SkippedFile]:
    return [SkippedFile(*row) for row in index.query("SELECT stream, path, reason FROM skipped")]
