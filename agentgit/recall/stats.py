"""Figures about the records."""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from agentgit.index.index import Index, Progress
from agentgit.index.queries import Filter, in_given_order
from agentgit.index.stats_queries import (
    count_sessions,
    daily_counts,
    lowest_anchored_ids,
    most_explained_files,
)
from agentgit.model.derived import REVERT
from agentgit.model.ids import RepoPath
from agentgit.model.record import Json, Record
from agentgit.status.endings import endings_of
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView

DEFAULT_SAMPLE = 100
_JUDGED_AT_ONCE = 25
_MOST_FILES = 10
_MOST_DAYS = 31
_MOST_WEEKS = 26


class StateCounts(NamedTuple):
    """How the records of the sample stand."""

    fresh: int = 0
    stale: int = 0
    unmeasured: int = 0
    unmerged: int = 0


class Stats(NamedTuple):
    """Each dict counts records, with the largest count first; `activity` is in order of time."""

    records: int
    sessions: int
    kinds: dict[str, int]
    agents: dict[str, int]
    dead_end_rate: float | None  # of decisions and dead ends
    files: dict[RepoPath, int]
    states: StateCounts
    stale_share: float | None  # of the fresh and the stale
    period: str  # day, week or month
    activity: dict[str, int]

    def as_json(self) -> Json:
        return self._asdict() | {"states": self.states._asdict()}


def stats(
    index: Index, wanted: Filter, sample: int = DEFAULT_SAMPLE, progress: Progress = None
) -> Stats:
    """Count the wanted records, and judge `sample` of those that are anchored."""
    kinds: Counter[str] = Counter()
    agents: Counter[str] = Counter()
    days: Counter[date] = Counter()
    for count in daily_counts(index, wanted):
        kinds[count.kind] += count.records
        agents[count.agent] += count.records
        if day := _parse_day(count.day):
            days[day] += count.records
    with RevisionView(index) as view:
        states = _count_states(view, _standing_sample(view, wanted, sample), progress)
    period = _period_for(days)
    activity: Counter[str] = Counter()
    for day in sorted(days):
        activity[_name_of_period(day, period)] += days[day]
    return Stats(
        records=kinds.total(),
        sessions=count_sessions(index, wanted),
        kinds=dict(kinds.most_common()),
        agents=dict(agents.most_common()),
        dead_end_rate=_share(kinds["dead_end"], kinds["decision"]),
        files=most_explained_files(index, wanted, _MOST_FILES),
        states=states,
        stale_share=_share(states.stale, states.fresh),
        period=period,
        activity=dict(activity),
    )


def _share(part: int, rest: int) -> float | None:
    return round(part / (part + rest), 4) if part + rest else None


def _standing_sample(view: RevisionView, wanted: Filter, size: int) -> list[Record]:
    """Ids are hashes, so the lowest are a fair sample, and the same in every clone."""
    depth = 2 * size
    while True:
        ids = lowest_anchored_ids(view.index, wanted, depth)
        endings = endings_of(view, in_given_order(view.index, ids))
        standing = [e.record for e in endings if not e.ended and not _is_revert(e.record)]
        if len(standing) >= size or len(ids) < depth:
            return standing[:size]
        depth *= 4


def _is_revert(record: Record) -> bool:
    """Its code is always gone, which says nothing of how well the records keep up."""
    return record.derived is not None and record.derived.source == REVERT


def _count_states(view: RevisionView, records: list[Record], progress: Progress) -> StateCounts:
    records = sorted(records, key=lambda record: record.paths)  # one file's are judged together
    states: Counter[str] = Counter()
    for start in range(0, len(records), _JUDGED_AT_ONCE):
        states.update(map(_state_name, status_of(view, records[start : start + _JUDGED_AT_ONCE])))
        if progress and len(records) > _JUDGED_AT_ONCE:
            progress(states.total(), len(records), "Judging records")
    return StateCounts(**states)


def _state_name(status: Status) -> str:
    if not status.merged:
        return "unmerged"
    return status.freshness.state if status.freshness else "unmeasured"


def _parse_day(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:  # a stranger's record may be dated in a thirteenth month
        return None


def _period_for(days: Counter[date]) -> str:
    """The period that suits the span of these days."""
    span = (max(days) - min(days)).days if days else 0
    if span < _MOST_DAYS:
        return "day"
    return "week" if span < 7 * _MOST_WEEKS else "month"


def _name_of_period(day: date, period: str) -> str:
    """A week is named for its Monday."""
    if period == "month":
        return day.isoformat()[:7]
    if period == "week":
        day -= timedelta(day.weekday())
    return day.isoformat()
