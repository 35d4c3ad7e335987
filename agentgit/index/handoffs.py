"""Finding the debriefs that may hand some work over.

Each list has a debrief's corrections just before it, the latest first. Whether a correction takes
effect here is for `status/` to say.
"""

from collections.abc import Iterable

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, field, in_given_order, records_where, replacements
from agentgit.model.ids import RecordId, RunId, printable
from agentgit.model.record import DebriefRecord, Record

_MOST_CORRECTIONS = 10
_MOST_ON_A_BRANCH = 20
_MOST_NEWEST = 5


def debriefs_of(index: Index, runs: Iterable[RunId]) -> list[DebriefRecord]:
    """The debriefs of some runs, newest first. One written after the close is in the next run."""
    names = each(filter(None, runs))
    sql = f"""SELECT {field("source")} FROM records r WHERE +r.kind = 'session' AND r.n IN (
        SELECT n FROM entries WHERE run IN {EACH}
        UNION SELECT n FROM links WHERE target IN {EACH} AND rel = 'follows')
        ORDER BY r.time DESC"""
    ids = [source for (source,) in index.query(sql, [names, names]) if source]
    return _with_corrections(index, ids)


def debriefs_on_branch(index: Index, branch: str) -> list[DebriefRecord]:
    """The latest debriefs of sessions that closed on `branch`, newest first."""
    sql = f"""SELECT {field("source")} FROM records r WHERE r.kind = 'session' AND r.branch = ?
        AND {field("source")} IS NOT NULL ORDER BY r.time DESC LIMIT {_MOST_ON_A_BRANCH}"""
    ids = [source for (source,) in index.query(sql, [printable(branch)]) if source]
    return _with_corrections(index, ids)


def newest_debriefs(index: Index) -> list[DebriefRecord]:
    """The latest debriefs of any session, newest first."""
    newest = f"r.kind = 'debrief' ORDER BY r.time DESC LIMIT {_MOST_NEWEST}"
    return only_debriefs(records_where(index, newest))


def only_debriefs(records: Iterable[Record]) -> list[DebriefRecord]:
    return [record for record in records if isinstance(record, DebriefRecord)]


def _with_corrections(index: Index, ids: list[RecordId]) -> list[DebriefRecord]:
    for _ in range(_MOST_CORRECTIONS):
        corrections = replacements(index, ids, ("supersedes",))
        extended = []
        for record_id in ids:
            extended += [link.source for link in reversed(corrections.get(record_id, []))]
            extended.append(record_id)
        is_complete = set(ids).issuperset(extended)
        ids = list(dict.fromkeys(extended))
        if is_complete:
            break
    return only_debriefs(in_given_order(index, ids))
