"""Asks the models for their rankings, and fuses several rankings into one by reciprocal rank."""

from collections.abc import Mapping
from typing import NamedTuple

from agentgit.index.index import Index, Progress
from agentgit.index.matching_ids import searchable_ids
from agentgit.index.queries import Filter
from agentgit.model.ids import RecordId
from agentgit.model.record import Json
from agentgit.recall.semantic.models import EMBEDDER, RERANKER, UnavailableError, model_folder

# Chosen with `scripts/retrieval.py --tune`.
RANK_OFFSET = 5
VOTES = {"bm25": 1.0, "embedding": 0.5, "rerank": 1.0}
RERANKED = 20
_MAX_EMBEDDED_UNASKED = 500
_BROKEN = "agentgit[semantic] is broken ({}); reinstall it"

Ranking = dict[RecordId, float]  # each record's score, best first


class EmbeddingRanking(NamedTuple):
    scores: Ranking
    note: str  # for the user, if some records were not compared


def fuse(
    rankings: Mapping[str, Ranking], offset: float = RANK_OFFSET, votes: Mapping[str, float] = VOTES
) -> Ranking:
    """Returns one ranking from those of several rankers. A lone ranker's scores are kept."""
    if len(rankings) == 1:
        return next(iter(rankings.values()))
    fused: Ranking = {}
    for ranker, ranking in rankings.items():
        for rank, record_id in enumerate(ranking, 1):
            fused[record_id] = fused.get(record_id, 0) + votes[ranker] / (offset + rank)
    return dict(sorted(fused.items(), key=lambda item: -item[1]))


def evidence(rankings: Mapping[str, Ranking]) -> dict[RecordId, Json]:
    """Returns the score and rank that each ranker gave each record, as `--explain` shows them."""
    by_record: dict[RecordId, Json] = {}
    for ranker, ranking in rankings.items():
        for rank, (record_id, score) in enumerate(ranking.items(), 1):
            by_record.setdefault(record_id, {}).update({ranker: score, f"{ranker}_rank": rank})
    return by_record


def by_meaning(
    index: Index,
    query: str,
    wanted: Filter,
    limit: int,
    asked_for: bool,
    progress: Progress,
) -> EmbeddingRanking:
    """Ranks by embeddings. Unless `asked_for`, it downloads no model and embeds few records."""
    folder = model_folder(index.workspace.repo, EMBEDDER, download=asked_for)
    try:
        # Imported late: it needs the optional extra.
        from agentgit.recall.semantic.rankers import nearest
    except ImportError as error:
        raise UnavailableError(_BROKEN.format(error)) from None

    max_new = None if asked_for else _MAX_EMBEDDED_UNASKED
    found = nearest(index, folder, query, searchable_ids(index, wanted), limit, max_new, progress)
    note = ""
    if found.not_embedded:
        note = f"{found.not_embedded:,} records are not embedded yet: --mode hybrid does it"
    return EmbeddingRanking(found.cosines, note)


def reranked(index: Index, query: str, rankings: Mapping[str, Ranking]) -> Ranking:
    """Returns the cross-encoder's ranking of the best records so far."""
    folder = model_folder(index.workspace.repo, RERANKER, download=True)
    try:
        # Imported late: it needs the optional extra.
        from agentgit.recall.semantic.rankers import rerank
    except ImportError as error:
        raise UnavailableError(_BROKEN.format(error)) from None

    return rerank(index, folder, query, list(fuse(rankings))[:RERANKED])
