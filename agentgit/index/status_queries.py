"""The queries from which a record's status is worked out."""

from collections.abc import Collection, Iterable

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, records_where
from agentgit.index.schema import sortable
from agentgit.model.ids import CommitId, RecordId, RepoPath, RunId
from agentgit.model.record import Record

_MOST_NEIGHBOURS = 3
_MOST_ON_ONE_LINE = 200  # a line that more anchors share points to none of them


def linking_to(index: Index, ids: Iterable[RecordId], relations: Iterable[str]) -> list[Record]:
    """The records that name one of `ids` by one of `relations`, oldest first."""
    linking = f"r.n IN (SELECT n FROM links WHERE target IN {EACH} AND +rel IN {EACH})"
    return records_where(index, f"{linking} ORDER BY +r.time, +r.id", [each(ids), each(relations)])


def disputing_records(index: Index) -> list[Record]:
    """The records that contradict another, or supersede one that another supersedes too."""
    disputed = """SELECT target FROM links WHERE rel IN ('supersedes', 'contradicts')
        GROUP BY target HAVING count(*) > 1 OR min(rel) = 'contradicts'"""
    linking = f"""r.n IN (SELECT n FROM links WHERE target IN ({disputed})
        AND rel IN ('supersedes', 'contradicts'))"""
    return records_where(index, linking)


def closing_record(index: Index, debrief: RecordId) -> Record | None:
    """The record with which a debrief closed its session."""
    naming = "r.n IN (SELECT n FROM links WHERE target = ? AND rel = 'source')"
    found = records_where(index, f"{naming} AND +r.kind = 'session' LIMIT 1", [debrief])
    return found[0] if found else None


def changes_near(index: Index, record: Record) -> list[Record]:
    """The next few `change` records of the same run and branch, or else the last one before."""
    return _neighbours(index, record, "r.kind = 'change'")


def anchored_near(index: Index, record: Record) -> list[Record]:
    """As `changes_near`, for records of any kind that have an anchor."""
    return _neighbours(index, record, "+r.kind != 'debrief' AND instr(r.data, '\"anchors\":')")


def _neighbours(index: Index, record: Record, condition: str) -> list[Record]:
    if not record.run:
        return []
    time = sortable(record.time)
    later_first = "r.time < ?3, CASE WHEN r.time >= ?3 THEN r.time END, r.time DESC"
    where = f"r.run = ?1 AND r.branch = ?2 AND {condition} ORDER BY {later_first} LIMIT ?4"
    found = records_where(index, where, [record.run, record.branch, time, _MOST_NEIGHBOURS])
    return [other for other in found if sortable(other.time) >= time] or found[:1]


def runs_added_after(index: Index, last_number: int) -> set[RunId] | None:
    """The runs of the records indexed since; None if one of them makes others forgotten."""
    rows = index.query("SELECT DISTINCT run, kind FROM entries WHERE n > ?", [last_number])
    if any(kind == "tombstone" for _, kind in rows):
        return None
    return {RunId(run) for run, _ in rows}


def anchored_elsewhere_on(
    index: Index, line_keys: Iterable[str], names: Iterable[RepoPath]
) -> list[Record]:
    """The records that are anchored on one of these lines, in a file with none of these names."""
    rare = f"""SELECT key FROM marks WHERE key IN {EACH}
        GROUP BY key HAVING count(*) <= {_MOST_ON_ONE_LINE}"""
    numbers = f"""SELECT n FROM marks WHERE key IN ({rare})
        EXCEPT SELECT n FROM paths WHERE path IN {EACH}"""
    return records_where(index, f"r.n IN ({numbers})", [each(line_keys), each(names)])


def naming_commits(index: Index, commits: Iterable[CommitId]) -> set[RecordId]:
    """The records that name one of `commits` as the one that holds their work."""
    sql = f"SELECT id FROM links JOIN records USING (n) WHERE target IN {EACH} AND +rel = 'commit'"
    return {RecordId(key) for (key,) in index.query(sql, [each(commits)])}


def has_any_of_kinds(index: Index, kinds: Collection[str]) -> bool:
    return bool(index.query(f"SELECT 1 FROM entries WHERE kind IN {EACH} LIMIT 1", [each(kinds)]))
