"""Finding sessions by the start of their ids."""

from agentgit.index.index import Index
from agentgit.model.ids import SessionId, printable, session_slug, short_session


def sessions_named(index: Index, name: str) -> list[SessionId]:
    """The session or run with exactly this id, or else each session whose id starts so.

    The short form that listings print will do too, with or without the agent's name.
    """
    exact = "SELECT 1 FROM entries WHERE slug = ? OR run = ? LIMIT 1"
    if not name or index.query(exact, [session_slug(name), printable(name)]):
        return [SessionId(name)]
    # A long id's slug is a hash, so the ids are read from one record of each session.
    one_of_each = """SELECT agent, json_extract(CAST(data AS TEXT), '$.session') FROM entries
        WHERE n IN (SELECT min(n) FROM entries WHERE +kind != 'debrief' GROUP BY slug, agent)
        UNION SELECT agent, slug FROM entries WHERE kind = 'debrief'
        AND slug NOT IN (SELECT slug FROM entries WHERE +kind != 'debrief')"""
    found = set()
    for agent, session in index.query(one_of_each):
        if not isinstance(session, str):
            continue
        start = name.removeprefix(f"{agent}/")
        if session.startswith(start) or short_session(session).startswith(start):
            found.add(SessionId(session))
    whole_id = name.partition("/")[2]
    return [SessionId(whole_id)] if whole_id in found else sorted(found)
