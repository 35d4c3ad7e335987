"""Who ran which agent, on what, and how it ended."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from agentgit.index.index import Index
from agentgit.index.queries import Filter, records_by_id
from agentgit.index.session_list_queries import active_sessions, records_of_session
from agentgit.model.ids import CommitId, RecordId, RepoPath, SessionId
from agentgit.model.kinds import KINDS
from agentgit.model.record import (
    DebriefRecord,
    Json,
    OutcomeRecord,
    PlanRecord,
    Record,
    SessionRecord,
)

_MOST_PATHS = 20

Text = TypeVar("Text", bound=str)


class SessionSummary(NamedTuple):
    session: SessionId
    agent: str
    runtime: str
    author: str
    started: str
    last_active: str
    subject: str
    branches: list[str]
    tasks: list[RecordId]
    paths: list[RepoPath]  # those with most records first
    commits: list[CommitId]
    kinds: dict[str, int]  # how many journal entries of each
    ending: str  # open, closed or debriefed
    outcome: OutcomeRecord | None  # the last one
    debrief: Record | None  # the last one

    def as_json(self) -> Json:
        fields = self._asdict()
        if outcome := self.outcome:
            fields["outcome"] = _named(outcome) | {"passed": outcome.passed}
        if self.debrief:
            fields["debrief"] = _named(self.debrief)
        return fields


def list_sessions(index: Index, wanted: Filter, limit: int | None = None) -> list[SessionSummary]:
    """Each session that wrote a wanted record, summed up whole; the last active first."""
    sessions = active_sessions(index, wanted, limit)
    return [_summarise(index, records_of_session(index, session)) for session in sessions]


def _summarise(index: Index, records: list[Record]) -> SessionSummary:
    first = records[0]
    journal = [record for record in records if record.kind in KINDS]
    plans = [record for record in journal if isinstance(record, PlanRecord)]
    outcomes = [record for record in journal if isinstance(record, OutcomeRecord)]
    tasks = records_by_id(index, _distinct(record.task for record in records))
    debriefs = _debriefs(index, records)
    paths = Counter(path for record in records for path in record.paths)
    started = first.started_utc if isinstance(first, DebriefRecord) else ""
    return SessionSummary(
        session=first.session,
        agent=first.agent,
        runtime=first.runtime,
        author=first.author,
        started=started or first.time,
        last_active=records[-1].time,
        subject=[*tasks, *plans, *debriefs, *journal, first][0].summary,
        branches=_distinct(record.branch for record in records),
        tasks=[task.id for task in tasks],
        paths=[path for path, _ in paths.most_common(_MOST_PATHS)],
        commits=_distinct(record.commit for record in records),
        kinds=dict(Counter(record.kind for record in journal)),
        ending=_ending(records, debriefs),
        outcome=outcomes[-1] if outcomes else None,
        debrief=debriefs[-1] if debriefs else None,
    )


def _debriefs(index: Index, records: list[Record]) -> list[Record]:
    """Those among a session's records, and then those that its closes name."""
    own = [record for record in records if isinstance(record, DebriefRecord)]
    named = [record.source for record in records if isinstance(record, SessionRecord)]
    return [*own, *records_by_id(index, named)]


def _ending(records: list[Record], debriefs: list[Record]) -> str:
    """A journal entry after a close opens the session again, and a commit does not."""
    for record in reversed(records):
        if _closes_session(record):
            return "debriefed" if debriefs else "closed"
        if record.kind in KINDS:
            break
    return "open"


def _closes_session(record: Record) -> bool:
    if isinstance(record, OutcomeRecord):
        return record.final
    if isinstance(record, SessionRecord):
        return record.event == "close"
    return isinstance(record, DebriefRecord)


def _distinct(values: Iterable[Text]) -> list[Text]:
    return [value for value in dict.fromkeys(values) if value]


def _named(record: Record) -> Json:
    return {"id": record.id, "summary": record.summary}
