"""Figures about the records."""

from __future__ import annotations

from collections import Counter
from datetime import date, timedelta

from agentgit.index.index import Index
from agentgit.index.queries import Filter, records_by_id
from agentgit.index.word_table import Progress
from agentgit.model.record import Json
from agentgit.status.status import Assessor

DEFAULT_SAMPLE = 100
_MOST_FILES = 10
_MOST_DAYS, _MOST_WEEKS = 31, 26


def stats(
    index: Index, wanted: Filter, sample: int = DEFAULT_SAMPLE, progress: Progress = None
) -> Json:
    where, values = wanted.where()
    kinds: Counter[str] = Counter()
    agents: Counter[str] = Counter()
    days: Counter[str] = Counter()
    sql = f"""SELECT r.kind, r.agent, substr(r.time, 1, 10), count(*) FROM records r
        WHERE {where} GROUP BY +r.kind, 2, 3"""
    for kind, agent, day, count in index.query(sql, values):
        kinds[kind] += count
        agents[agent] += count
        days[day] += count
    anchored = f"""FROM paths p CROSS JOIN records r USING (n)
        WHERE p.kind != 'change' AND {where}"""
    files = f"SELECT p.path, count(*) {anchored} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_FILES}"
    ended = "SELECT target FROM links WHERE rel IN ('supersedes', 'retires')"
    # Ids are hashes, so the lowest are a fair sample, and the same in every clone.
    chosen = f"SELECT DISTINCT r.id {anchored} AND r.id NOT IN ({ended}) ORDER BY +r.id LIMIT ?"
    ids = [key for (key,) in index.query(chosen, [*values, sample])]
    states = _states(index, ids, progress)
    counted = f"SELECT count(DISTINCT +r.slug) FROM records r WHERE r.run != '' AND {where}"
    return {
        "records": kinds.total(),
        "sessions": index.query(counted, values)[0][0],
        "kinds": dict(kinds.most_common()),
        "agents": dict(agents.most_common()),
        "dead_end_rate": _share(kinds["dead_end"], kinds["decision"]),
        "files": dict(index.query(files, values)),
        "states": {name: states[name] for name in ("fresh", "stale", "unmeasured", "unmerged")},
        "stale_share": _share(states["stale"], states["fresh"]),
        **_activity(days),
    }


def _share(part: int, rest: int) -> float | None:
    return round(part / (part + rest), 4) if part + rest else None


def _states(index: Index, ids: list[str], progress: Progress) -> Counter[str]:
    assessor = Assessor(index, followed=lambda _: True)
    standings = assessor.by_links(records_by_id(index, ids))
    assessor.merges.prepare(standing.record for standing in standings)
    for done, standing in enumerate(standings, 1):
        assessor.by_code(standing)
        if progress and len(standings) >= DEFAULT_SAMPLE // 2:
            progress(done, len(standings), "Judging records")
    assessor.save()
    return Counter(
        s.freshness.get("state", "unmeasured") if s.merged else "unmerged" for s in standings
    )


def _activity(days: Counter[str]) -> Json:
    """Records by day, by week (named for its Monday) or by month, whichever suits their span."""
    dated: Counter[date] = Counter()
    for day, count in days.items():
        try:
            dated[date.fromisoformat(day)] += count
        except ValueError:  # a stranger's record may be dated in a thirteenth month
            continue
    span = (max(dated) - min(dated)).days if dated else 0
    period = "day" if span < _MOST_DAYS else "week" if span < 7 * _MOST_WEEKS else "month"
    activity: Counter[str] = Counter()
    for moment, count in sorted(dated.items()):
        start = moment - timedelta(moment.weekday() if period == "week" else 0)
        activity[start.isoformat()[: 7 if period == "month" else 10]] += count
    return {"period": period, "activity": dict(activity)}
