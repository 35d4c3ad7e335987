"""Searching records by their words, their neighbours in the graph and, with a model, meaning."""

import time
from copy import copy
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Index, Progress
from agentgit.index.queries import Filter, in_given_order, knows_kind
from agentgit.index.word_search import best_matches
from agentgit.model.ids import RecordId
from agentgit.model.record import Json, Record
from agentgit.planning.node_fields import with_edits
from agentgit.recall.graph_search import edited_matches, neighbours_of_best
from agentgit.recall.semantic.fusion import by_meaning, evidence, fuse, reranked
from agentgit.recall.semantic.models import UnavailableError
from agentgit.status.endings import endings_of
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView

MODES = ("auto", "lexical", "hybrid")
_LEAST_RANKED = 50
_KIND_WEIGHTS = {"dead_end": 1.15, "decision": 1.15, "risk": 1.05, "plan": 0.9, "outcome": 0.9}
_COMMIT_MESSAGE_WEIGHT = 0.7
_ENDED_WEIGHT = 0.5
_STALE_WEIGHT = 0.8
_UNMERGED_WEIGHT = 0.9
_OLDEST_WEIGHT = 0.85
_HALF_LIFE_DAYS = 180
_DAYS_IN_A_MONTH = 30.44


class Weights(NamedTuple):
    """What a record's relevance is multiplied by."""

    kind: float
    recency: float
    freshness: float

    def applied_to(self, relevance: float) -> float:
        return relevance * self.kind * self.recency * self.freshness


class Hit(NamedTuple):
    status: Status
    relevance: float
    weights: Weights
    evidence: Json  # the score and the rank that each ranker gave it

    @property
    def record(self) -> Record:
        return self.status.record

    @property
    def score(self) -> float:
        return self.weights.applied_to(self.relevance)

    def as_json(self, explain: bool = False) -> Json:
        row = self.status.as_json() | {"score": self.score}
        if explain:
            weights = self.weights._asdict()
            row["explain"] = self.evidence | {"relevance": self.relevance, "weights": weights}
        return row


class Results(NamedTuple):
    hits: list[Hit]  # the best first
    method: str  # the rankers that were used
    note: str  # why, if those are fewer than were asked for

    def as_json(self, explain: bool = False) -> list[Json]:
        return [hit.as_json(explain) | {"method": self.method} for hit in self.hits]


class _Method(NamedTuple):
    mode: str
    rerank: bool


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
    """The best `limit` records for any text. `mode` and `rerank` default to the team's settings.

    `offline` overrides both, so that no model is downloaded.
    """
    method = _choose_method(index, mode, rerank, offline)
    if not query.strip():
        raise AgentGitError("the query is empty; give some words, or list with `git agent log`")
    wanted = wanted or Filter()
    depth = max(_LEAST_RANKED, 2 * limit)
    rankings = {"bm25": _by_words(index, query, wanted, depth, progress)}
    notes = []
    if method.mode != "lexical":
        try:
            asked_for = method.mode == "hybrid"
            ranking, note = by_meaning(index, query, wanted, depth, asked_for, progress)
            rankings["embedding"] = ranking
            notes.append(note)
        except UnavailableError as reason:
            notes.append(str(reason))
    if method.rerank:
        try:
            rankings["rerank"] = reranked(index, query, rankings)
        except UnavailableError as reason:
            notes.append(str(reason))
    relevance = fuse(rankings)
    with RevisionView(index) as view:
        if neighbours := neighbours_of_best(view, relevance, wanted):
            rankings["graph"] = _best_first(neighbours)
        hits = _best_hits(view, relevance | neighbours, evidence(rankings), limit)
    return Results(hits, "+".join(rankings), "; ".join(dict.fromkeys(filter(None, notes))))


def _by_words(
    index: Index, query: str, wanted: Filter, depth: int, progress: Progress
) -> dict[RecordId, float]:
    """Commit messages are searched apart, so that their number cannot crowd the records out."""
    scores = best_matches(index, query, wanted, depth, progress)
    for record_id, score in edited_matches(index, query, wanted, depth).items():
        scores[record_id] = max(score, scores.get(record_id, 0))
    if wanted.kinds or not knows_kind(index, "commit"):
        return _best_first(scores)
    messages = copy(wanted)
    messages.kinds = ["commit"]
    for record_id, score in best_matches(index, query, messages, depth).items():
        scores[record_id] = score * _COMMIT_MESSAGE_WEIGHT
    return _best_first(scores)


def _best_first(scores: dict[RecordId, float]) -> dict[RecordId, float]:
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def _choose_method(index: Index, mode: str | None, rerank: bool | None, offline: bool) -> _Method:
    settings = index.workspace.config.section("search").only(("mode", "rerank"))
    mode = mode or settings.choice("mode", MODES, "auto")
    if mode not in MODES:
        raise AgentGitError(f"{mode!r} is not a way to search; use one of {', '.join(MODES)}")
    if index.since:  # what a model makes of a temporary index would be thrown away with it
        return _Method("lexical", rerank=False)
    if offline:
        return _Method("auto" if mode == "hybrid" else mode, rerank=False)
    return _Method(mode, settings.flag("rerank") if rerank is None else rerank)


def _best_hits(
    view: RevisionView,
    relevance: dict[RecordId, float],
    evidence_by_id: dict[RecordId, Json],
    limit: int,
) -> list[Hit]:
    """Judging code is slow, and can only lower a score. So few more are judged than are shown."""

    def judge(records: list[Record]) -> list[Hit]:
        hits = []
        for status in status_of(view, records):
            record = status.record
            weights = _weights(record, _freshness_weight(status))
            hits.append(Hit(status, relevance[record.id], weights, evidence_by_id[record.id]))
        return hits

    records = with_edits(view, in_given_order(view.index, relevance))
    if not records or not limit:
        return []
    best_possible = {}
    for endings in endings_of(view, records):
        weights = _weights(endings.record, _ENDED_WEIGHT if endings.ended else 1.0)
        best_possible[endings.record.id] = weights.applied_to(relevance[endings.record.id])
    records.sort(key=lambda record: -best_possible[record.id])

    hits = judge(records[:limit])
    lowest = min(hit.score for hit in hits)
    runners_up = records[limit : limit + limit // 4 + 1]
    hits += judge([record for record in runners_up if best_possible[record.id] > lowest])
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _weights(record: Record, freshness: float) -> Weights:
    return Weights(_KIND_WEIGHTS.get(record.kind, 1.0), _recency_weight(record), freshness)


def _freshness_weight(status: Status) -> float:
    if status.ended:
        return _ENDED_WEIGHT
    if status.awaits_merge:
        return _UNMERGED_WEIGHT
    return _STALE_WEIGHT if status.is_outdated else 1.0


def _recency_weight(record: Record) -> float:
    # By arithmetic, since a stranger's record may bear a date that no calendar has.
    year, month, day = map(int, record.time[:10].split("-"))
    today = time.gmtime()
    months = 12 * (today.tm_year - year) + today.tm_mon - month
    days = max(0.0, _DAYS_IN_A_MONTH * months + today.tm_mday - day)
    return float(_OLDEST_WEIGHT + (1 - _OLDEST_WEIGHT) * 0.5 ** (days / _HALF_LIFE_DAYS))
