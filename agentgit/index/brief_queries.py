"""The queries that gather records for a brief. Each reads only the newest of a large store."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, field, records_where
from agentgit.index.schema import sortable
from agentgit.model.ids import RecordId, RepoPath, RunId, printable
from agentgit.model.kinds import KINDS
from agentgit.model.record import Record

_RECENT_RUNS = 10
_RECENT_ANCHORS = 200
# With the kinds named, SQLite can go straight to a file's newest rows in the table `paths`.
_ANY_KIND = f"kind IN {(*KINDS, 'change')!r}"


class Candidates(NamedTuple):
    records: list[Record]
    unread: int  # how many older ones there are


def newest_of_kind(index: Index, kind: str, most: int) -> Candidates:
    """The newest records of one kind, newest first."""
    found = records_where(index, "r.kind = ? ORDER BY r.time DESC LIMIT ?", [kind, most])
    if len(found) < most:
        return Candidates(found, 0)
    older = "SELECT count(*) FROM entries WHERE kind = ? AND time < ?"
    ((unread,),) = index.query(older, [kind, sortable(found[-1].time)])
    return Candidates(found, unread)


def newest_on_files(index: Index, files: Sequence[RepoPath], kind: str, most: int) -> Candidates:
    """The last records of one kind to be indexed that are anchored in `files`, newest first."""
    on_files = f"FROM paths WHERE path IN {EACH} AND kind = ?"
    values = [each(files), kind]
    newest = f"r.n IN (SELECT DISTINCT n {on_files}) ORDER BY r.n DESC LIMIT ?"
    found = records_where(index, newest, [*values, most])
    unread = 0
    if len(found) == most:
        older = f"SELECT count(*) {on_files} AND n < (SELECT n FROM entries WHERE id = ?)"
        ((unread,),) = index.query(older, [*values, found[-1].id])
    return Candidates(sorted(found, key=lambda record: record.time, reverse=True), unread)


def ids_by_kind(index: Index, ids: Iterable[RecordId]) -> dict[str, list[RecordId]]:
    """Those of `ids` that are here, newest first within each kind."""
    sql = f"SELECT id, kind FROM records WHERE id IN {EACH} ORDER BY +time DESC, id DESC"
    by_kind: dict[str, list[RecordId]] = {}
    for record_id, kind in index.query(sql, [each(ids)]):
        by_kind.setdefault(kind, []).append(record_id)
    return by_kind


def unanchored_in_runs(index: Index, runs: Iterable[RunId], kind: str) -> list[Record]:
    """The records of one kind with no anchor that these runs wrote, newest first."""
    unanchored = f"r.run IN {EACH} AND +r.kind = ? AND {field('anchors')} IS NULL"
    return records_where(index, f"{unanchored} ORDER BY r.time DESC", [each(runs), kind])


def anchored_files_under(index: Index, folder: RepoPath) -> list[RepoPath]:
    """The files anywhere under `folder` that a record is anchored in."""
    # Each step jumps to the next name, so a folder costs its files and not its records.
    sql = """WITH RECURSIVE file(path) AS (SELECT ?1 || '/' UNION ALL
        SELECT (SELECT min(path) FROM paths WHERE path > file.path AND path < ?1 || '0')
        FROM file WHERE path IS NOT NULL) SELECT path FROM file WHERE path > ?1 || '/'"""
    return [path for (path,) in index.query(sql, [printable(folder)])]


def recent_runs_on(index: Index, files: Sequence[RepoPath]) -> list[RunId]:
    """The last few runs that anchored a record in `files`, newest first."""
    newest = f"""SELECT n FROM paths WHERE path IN {EACH} AND {_ANY_KIND}
        ORDER BY n DESC LIMIT {_RECENT_ANCHORS}"""
    sql = f"""SELECT run FROM records WHERE n IN ({newest}) AND run != ''
        GROUP BY run ORDER BY max(time) DESC LIMIT {_RECENT_RUNS}"""
    return [run for (run,) in index.query(sql, [each(files)])]
