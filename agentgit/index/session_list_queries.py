"""The queries that list sessions."""

from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import Filter, later_first, records_where, sql_limit
from agentgit.model.record import Record

# A debrief that closed a session is part of that one, whatever name it is filed under.
_IN_ITS_OWN_SESSION = """(r.kind != 'debrief' OR NOT EXISTS (
    SELECT 1 FROM links l JOIN entries e USING (n)
    WHERE l.target = r.id AND l.rel = 'source' AND e.kind = 'session'))"""


class SessionKey(NamedTuple):
    """Two agents may give their sessions the same id."""

    slug: str
    agent: str


def active_sessions(index: Index, wanted: Filter, limit: int | None) -> list[SessionKey]:
    """The sessions that wrote a wanted record, the last active first."""
    where, values = wanted.where()
    # With a limit of its own, the inner query keeps its order, and is read only as far as needed.
    newest_first = f"""SELECT r.slug, r.agent FROM records r WHERE {where} AND {_IN_ITS_OWN_SESSION}
        AND +r.kind NOT IN ('link', 'tombstone') ORDER BY r.time DESC LIMIT -1"""
    sql = f"SELECT DISTINCT slug, agent FROM ({newest_first}) LIMIT ?"
    return [SessionKey(*row) for row in index.query(sql, [*values, sql_limit(limit)])]


def records_of_session(index: Index, session: SessionKey) -> list[Record]:
    """All that a session wrote, oldest first."""
    own = f"r.slug = ? AND +r.agent = ? AND {_IN_ITS_OWN_SESSION} ORDER BY +r.time DESC"
    return later_first(records_where(index, own, session))[::-1]
