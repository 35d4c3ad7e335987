"""An overview of the records, for whoever leads the work: sessions, figures and loose ends."""

from agentgit.index.queries import select
from agentgit.recall.lint import Problem, lint
from agentgit.recall.sessions import SessionSummary, list_sessions
from agentgit.recall.stats import DEFAULT_SAMPLE, Stats, stats
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.service.record_query import ALL_RECORDS, RecordQuery, resolve_query
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView

__all__ = [
    "DEFAULT_SAMPLE",
    "Problem",
    "SessionSummary",
    "Stats",
    "find_loose_ends",
    "list_statuses",
    "record_stats",
    "summarise_sessions",
]


def summarise_sessions(
    caller: Caller, query: RecordQuery = ALL_RECORDS, limit: int | None = None
) -> list[SessionSummary]:
    """Each session that wrote a matching record, the last active first."""
    index = open_index(caller)
    # A session that only committed is still one.
    wanted = resolve_query(index, query._replace(bookkeeping=True))
    return list_sessions(index, wanted, limit)


def list_statuses(caller: Caller, query: RecordQuery, limit: int) -> list[Status]:
    """The newest matching records, each with how it stands."""
    index = open_index(caller)
    records = select(index, resolve_query(index, query), limit)
    with RevisionView(index) as view:
        return status_of(view, records)


def record_stats(
    caller: Caller, query: RecordQuery = ALL_RECORDS, sample: int = DEFAULT_SAMPLE
) -> Stats:
    """Figures about the matching records. `sample` of them are judged, for the stale share."""
    index = open_index(caller)
    return stats(index, resolve_query(index, query), sample, caller.progress)


def find_loose_ends(caller: Caller) -> list[Problem]:
    """Conflicts, dangling links, and tasks and sessions that were left open; errors first."""
    return lint(open_index(caller))
