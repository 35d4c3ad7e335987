"""Rankers' views of a query, fused by reciprocal rank."""

from __future__ import annotations

from agentgit.index.queries import in_given_order
from agentgit.model.ids import printable
from agentgit.recall.semantic.models import EMBEDDER, RERANKER, UnavailableError, model_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.index.index import Index
    from agentgit.index.queries import Filter
    from agentgit.index.word_table import Progress
    from agentgit.model.record import Json

# Chosen with `scripts/retrieval.py --tune`.
RANK_OFFSET = 5
VOTES = {"bm25": 1.0, "embedding": 0.5, "rerank": 1.0}
RERANKED = 20
_MOST_EMBEDDED_UNASKED = 500
_LONGEST_QUERY = 500

Views = dict[str, dict[str, float]]  # for each ranker, ids and their scores, best first


def fuse(
    views: Views, offset: float = RANK_OFFSET, votes: dict[str, float] = VOTES
) -> dict[str, float]:
    """Ids and their relevance, best first. A lone ranker's scores stand as they are."""
    if len(views) == 1:
        return next(iter(views.values()))
    fused: dict[str, float] = {}
    for ranker, scores in views.items():
        for rank, key in enumerate(scores, 1):
            fused[key] = fused.get(key, 0) + votes[ranker] / (offset + rank)
    return dict(sorted(fused.items(), key=lambda item: -item[1]))


def evidence(views: Views) -> dict[str, Json]:
    told: dict[str, Json] = {}
    for ranker, scores in views.items():
        for rank, (key, score) in enumerate(scores.items(), 1):
            told.setdefault(key, {}).update({ranker: score, f"{ranker}_rank": rank})
    return told


def by_meaning(
    index: Index, query: str, wanted: Filter, limit: int, asked_for: bool, progress: Progress
) -> tuple[dict[str, float], str]:
    """The embedding's view, and a note if it is partial. Unless `asked_for`, it embeds few."""
    folder = model_folder(index.workspace, EMBEDDER, download=asked_for)
    try:
        from agentgit.recall.semantic.nearest import nearest
    except ImportError as error:
        raise UnavailableError(f"agentgit[semantic] is broken ({error}); reinstall it") from None

    most = None if asked_for else _MOST_EMBEDDED_UNASKED
    found, waiting = nearest(index, folder, query, wanted, limit, most, progress)
    return found, f"{waiting:,} records are not embedded yet: --mode hybrid does it" * bool(waiting)


def reranked(index: Index, query: str, views: Views) -> dict[str, float]:
    """The cross-encoder's view of the best so far."""
    folder = model_folder(index.workspace, RERANKER, download=True)
    try:
        from agentgit.recall.semantic.encoder import load
        from agentgit.recall.semantic.nearest import text_of
    except ImportError as error:
        raise UnavailableError(f"agentgit[semantic] is broken ({error}); reinstall it") from None

    records = in_given_order(index, list(fuse(views))[:RERANKED])
    scores = load(folder).score(printable(query[:_LONGEST_QUERY]), list(map(text_of, records)))
    ranked = sorted(zip(records, scores, strict=True), key=lambda pair: -pair[1])
    return {record.id: score for record, score in ranked}
