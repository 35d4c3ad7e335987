"""Who ran which agent, on what, and how it ended."""

from __future__ import annotations

from collections import Counter

from agentgit.index.index import Index
from agentgit.index.queries import Filter, later_first, records_by_id, records_where
from agentgit.model.kinds import KINDS
from agentgit.model.record import Json, Record

_MOST_PATHS = 20
# A debrief that closed a session is told as part of it, whatever name it is filed under.
_OWN_SESSION = """(r.kind != 'debrief' OR NOT EXISTS (SELECT 1 FROM links l JOIN entries e USING (n)
    WHERE l.target = r.id AND l.rel = 'source' AND e.kind = 'session'))"""


def list_sessions(index: Index, wanted: Filter, limit: int | None = None) -> list[Json]:
    """Each session that has a wanted record, told whole; the last active first."""
    found = []
    for slug, agent in _active(index, wanted, limit):
        own = f"r.slug = ? AND +r.agent = ? AND {_OWN_SESSION} ORDER BY +r.time DESC"
        found.append(_told(index, later_first(records_where(index, own, [slug, agent]))[::-1]))
    return found


def _active(index: Index, wanted: Filter, limit: int | None) -> list[tuple[str, str]]:
    where, values = wanted.where()
    # With a limit of its own, the inner query keeps its order, and is read only as far as needed.
    newest_first = f"""SELECT r.slug, r.agent FROM records r WHERE {where} AND {_OWN_SESSION}
        AND +r.kind NOT IN ('link', 'tombstone') ORDER BY r.time DESC LIMIT -1"""
    sql = f"SELECT DISTINCT slug, agent FROM ({newest_first}) LIMIT ?"
    return index.query(sql, [*values, -1 if limit is None else limit])


def closes(record: Record) -> bool:
    final = record.kind == "outcome" and record.fields.get("final") is True
    return final or record.kind == "debrief" or record.field_text("event") == "close"


def _told(index: Index, records: list[Record]) -> Json:
    def distinct(name: str) -> list[str]:
        return [value for value in dict.fromkeys(r.field_text(name) for r in records) if value]

    first = records[0]
    closing = (record.source for record in records if record.kind == "session")
    debriefs = [r for r in records if r.kind == "debrief"] + records_by_id(index, closing)
    journal = [record for record in records if record.kind in KINDS]
    # A commit made after the close does not open the session again.
    last = next((r for r in reversed(records) if r.kind in KINDS or closes(r)), first)
    outcomes = [record for record in journal if record.kind == "outcome"]
    tasks = records_by_id(index, distinct("task"))
    plans = [record for record in journal if record.kind == "plan"]
    paths = Counter(path for record in records for path in record.paths)
    subject = next(iter([*tasks, *plans, *debriefs, *journal]), first)
    ending = "open" if not closes(last) else "debriefed" if debriefs else "closed"
    return {
        **{name: first.field_text(name) for name in ("session", "agent", "runtime", "author")},
        "started": first.field_text("started_utc") or first.time,
        "last_active": records[-1].time,
        "subject": subject.summary,
        "branches": distinct("branch"),
        "tasks": [task.id for task in tasks],
        "paths": [path for path, _ in paths.most_common(_MOST_PATHS)],
        "commits": distinct("commit"),
        "kinds": dict(Counter(record.kind for record in journal)),
        "ending": ending,
        "outcome": _named(outcomes[-1], "passed") if outcomes else None,
        "debrief": _named(debriefs[-1]) if debriefs else None,
    }


def _named(record: Record, *flags: str) -> Json:
    told = {"id": record.id, "summary": record.summary}
    return told | {name: record.fields.get(name) is True for name in flags}
