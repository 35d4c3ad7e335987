"""Finds debriefs, and the records of the runs that they are drafted from."""

from collections.abc import Iterable

from agentgit.index.index import Index
from agentgit.index.queries import COLUMNS, each, records_where, to_record
from agentgit.model.ids import CommitId, RunId
from agentgit.model.record import DebriefRecord, Record


def debriefs_with_body(
    index: Index, agent: str, content_sha256: str
) -> list[tuple[DebriefRecord, bytes]]:
    """Return an agent's debriefs whose body has this hash, each with its stored bytes."""
    sql = f"""SELECT {COLUMNS} FROM records r WHERE r.kind = 'debrief' AND r.agent = ?
        AND instr(substr(r.data, 1, 1000), ?)"""
    found = []
    for record_id, stream, path, data in index.query(sql, [agent, content_sha256.encode()]):
        record = to_record(record_id, stream, path, data)
        if isinstance(record, DebriefRecord):
            found.append((record, data))
    return found


def debriefs_before(index: Index, before: str | None, limit: int) -> list[Record]:
    """Return debriefs, newest first. With `before`, a time in UTC, only the earlier ones."""
    condition = "r.kind = 'debrief' AND r.time < coalesce(?, '9') ORDER BY r.time DESC LIMIT ?"
    return records_where(index, condition, [before, limit])


def records_of_run(index: Index, run: RunId) -> list[Record]:
    """Return everything that a run wrote, newest first."""
    return records_where(index, "r.run = ? ORDER BY r.time DESC", [run])


def commits_named_by_records(index: Index, commits: Iterable[CommitId]) -> set[CommitId]:
    """Return those of `commits` that some record gives as the commit that holds its work."""
    sql = """SELECT l.target FROM json_each(?) j CROSS JOIN links l ON l.target = j.value
        CROSS JOIN records r USING (n) WHERE +l.rel = 'commit'"""
    return {CommitId(commit) for (commit,) in index.query(sql, [each(commits)])}
