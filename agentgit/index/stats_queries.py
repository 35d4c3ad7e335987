"""The queries that count records."""

from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import Filter
from agentgit.model.ids import RecordId, RepoPath

# A `change` record says who wrote lines, and explains nothing.
_ANCHORED = "FROM paths p CROSS JOIN records r USING (n) WHERE p.kind != 'change'"


class DailyCount(NamedTuple):
    """How many records of one kind one agent wrote on one day."""

    kind: str
    agent: str
    day: str
    records: int


def daily_counts(index: Index, wanted: Filter) -> list[DailyCount]:
    where, values = wanted.where()
    sql = f"""SELECT r.kind, r.agent, substr(r.time, 1, 10), count(*) FROM records r
        WHERE {where} GROUP BY +r.kind, 2, 3"""
    return [DailyCount(*row) for row in index.query(sql, values)]


def count_sessions(index: Index, wanted: Filter) -> int:
    where, values = wanted.where()
    sql = f"SELECT count(DISTINCT +r.slug) FROM records r WHERE r.run != '' AND {where}"
    ((count,),) = index.query(sql, values)
    return int(count)


def most_explained_files(index: Index, wanted: Filter, limit: int) -> dict[RepoPath, int]:
    """The files that most records are anchored in, with how many, most first."""
    where, values = wanted.where()
    sql = f"SELECT p.path, count(*) {_ANCHORED} AND {where} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
    return dict(index.query(sql, [*values, limit]))


def lowest_anchored_ids(index: Index, wanted: Filter, limit: int) -> list[RecordId]:
    where, values = wanted.where()
    sql = f"SELECT DISTINCT r.id {_ANCHORED} AND {where} ORDER BY +r.id LIMIT ?"
    return [record_id for (record_id,) in index.query(sql, [*values, limit])]
