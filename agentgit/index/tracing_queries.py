"""Questions that decide which files to trace, and how far back to read their history."""

from agentgit.index.index import Index
from agentgit.index.queries import COLUMNS, to_record
from agentgit.model.ids import RepoPath
from agentgit.model.record import Record


def oldest_records(index: Index, count: int) -> list[Record]:
    """The first records that were written, forgotten ones included."""
    rows = index.query(f"SELECT {COLUMNS} FROM entries r ORDER BY r.time LIMIT ?", [count])
    return [to_record(*row) for row in rows]


def busiest_paths(index: Index, min_records: int) -> list[RepoPath]:
    """The paths in which at least so many records are anchored, those with the most first."""
    sql = "SELECT path FROM paths GROUP BY path HAVING count(*) >= ? ORDER BY count(*) DESC, path"
    return [RepoPath(path) for (path,) in index.query(sql, [min_records])]
