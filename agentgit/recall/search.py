"""Searching records: by their words, by their meaning where a model is at hand, and by standing."""

from __future__ import annotations

import time

from agentgit.errors import AgentGitError
from agentgit.index.queries import Filter, in_given_order
from agentgit.index.word_search import best_matches
from agentgit.recall.semantic.fusion import by_meaning, evidence, fuse, reranked
from agentgit.recall.semantic.models import UnavailableError
from agentgit.status.status import Assessor, Standing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.index.index import Index
    from agentgit.index.word_table import Progress
    from agentgit.model.record import Json, Record

MODES = ("auto", "lexical", "hybrid")
_POOL = 50
_KIND_WEIGHTS = {"dead_end": 1.15, "decision": 1.15, "risk": 1.05, "plan": 0.9, "outcome": 0.9}
_ENDED, _OUTDATED, _UNMERGED = 0.5, 0.8, 0.9
_OLDEST, _HALF_LIFE_DAYS = 0.85, 180  # age takes away 15% at most


class Hit:
    """A record found. `evidence` holds each ranker's view; `weights` multiply `relevance`."""

    def __init__(self, standing: Standing, relevance: float, evidence: Json) -> None:
        self.standing, self.record = standing, standing.record
        self.status = standing
        self.relevance, self.evidence = relevance, evidence
        self._recency = _recency(self.record)

    @property
    def weights(self) -> dict[str, float]:
        standing = self.standing
        doubt = _UNMERGED if not standing.merged else _OUTDATED if standing.outdated else 1.0
        return {
            "kind": _KIND_WEIGHTS.get(self.record.kind, 1.0),
            "recency": self._recency,
            "freshness": _ENDED if standing.ended else doubt,
        }

    @property
    def score(self) -> float:
        kind, recency, freshness = self.weights.values()
        return self.relevance * kind * recency * freshness

    def as_json(self, explain: bool = False) -> Json:
        why = self.evidence | {"relevance": self.relevance, "weights": self.weights}
        return (
            self.standing.as_json() | {"score": self.score} | ({"explain": why} if explain else {})
        )


class Results:
    """`method` is what ranked the hits. `note` says why, if that is less than was hoped for."""

    def __init__(self, hits: list[Hit], method: str, note: str = "") -> None:
        self.hits, self.method, self.note = hits, method, note

    def as_json(self, explain: bool = False) -> list[Json]:
        return [hit.as_json(explain) | {"method": self.method} for hit in self.hits]


def search(
    index: Index,
    query: str,
    wanted: Filter | None = None,
    limit: int = 10,
    mode: str | None = None,
    rerank: bool | None = None,
    progress: Progress = None,
    offline: bool = False,
) -> Results:
    """The best `limit` records for any text. `mode` and `rerank` default to the team's settings."""
    settings = index.workspace.config.section("search").only(("mode", "rerank"))
    mode = mode or settings.choice("mode", MODES, "auto")
    if mode not in MODES:
        raise AgentGitError(f"{mode!r} is not a way to search; use one of {', '.join(MODES)}")
    if index.since:
        mode, rerank = "lexical", False
    elif offline:
        mode, rerank = ("lexical" if mode == "lexical" else "auto"), False
    if not query.strip():
        raise AgentGitError("the query is empty; give some words, or list with `git agent log`")
    wanted, pool = wanted or Filter(), max(_POOL, 2 * limit)
    assessor = Assessor(index)
    assessor.memo.read_ahead()
    views = {"bm25": best_matches(index, query, wanted, pool, progress)}
    notes = []
    try:
        if mode != "lexical":
            asked_for = mode == "hybrid"
            views["embedding"], note = by_meaning(index, query, wanted, pool, asked_for, progress)
            notes.append(note)
    except UnavailableError as reason:
        notes.append(str(reason))
    try:
        if settings.flag("rerank") if rerank is None else rerank:
            views["rerank"] = reranked(index, query, views)
    except UnavailableError as reason:
        notes.append(str(reason))
    relevance, told = fuse(views), evidence(views)
    standings = assessor.by_links(in_given_order(index, relevance))
    hits = [Hit(s, relevance[s.record.id], told[s.record.id]) for s in standings]
    hits = _best(assessor, hits, limit)
    assessor.save()
    return Results(hits, "+".join(views), "; ".join(dict.fromkeys(filter(None, notes))))


def _best(assessor: Assessor, hits: list[Hit], limit: int) -> list[Hit]:
    """Judging code is slow, so only a few more are judged than are shown."""
    hits = sorted(hits, key=lambda hit: -hit.score)[: limit + limit // 4 + 1 if limit else 0]
    assessor.merges.prepare(hit.record for hit in hits)
    judged: list[Hit] = []
    for hit in hits:
        if len(judged) >= limit and hit.score <= judged[limit - 1].score:
            break  # judging can only lower it
        assessor.by_code(hit.standing)
        judged.append(hit)
        judged.sort(key=lambda hit: -hit.score)
    return judged[:limit]


def _recency(record: Record) -> float:
    written = record.time
    year, month, day = time.gmtime()[:3]
    months = 12 * (year - int(written[:4])) + month - int(written[5:7])
    days = max(0.0, 30.44 * months + day - int(written[8:10]))
    return float(_OLDEST + (1 - _OLDEST) * 0.5 ** (days / _HALF_LIFE_DAYS))
