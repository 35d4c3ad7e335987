"""Ranks records with a model: by the nearness of embeddings, or with a cross-encoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agentgit.index.index import Index, Progress
from agentgit.index.queries import in_given_order, records_by_id
from agentgit.index.vectors import VectorStore, VectorStoreError, open_vectors
from agentgit.index.words import searchable
from agentgit.model.ids import RecordId, printable
from agentgit.model.record import Record
from agentgit.recall.semantic.encoder import Encoder, load_encoder
from agentgit.recall.semantic.models import UnavailableError
from agentgit.recall.semantic.pooling import MEAN

_MIN_SIMILARITY = 0.25  # below this, texts share no subject
_MAX_TEXT = 2000
_MAX_RERANKED_QUERY = 500
_EMBEDDED_AT_ONCE = 64
_STORED_TYPE = np.dtype("<f2")


class Nearest(NamedTuple):
    cosines: dict[RecordId, float]  # best first
    not_embedded: int  # how many of the candidates could not be compared yet


def nearest(
    index: Index,
    folder: str,
    query: str,
    candidates: Sequence[RecordId],
    limit: int,
    max_new: int | None,
    progress: Progress,
) -> Nearest:
    """Returns the candidates nearest to the query, after embedding up to `max_new` new ones."""
    encoder = load_encoder(folder, index.workspace.cache)
    # Vectors that were pooled in another way cannot be compared, so the name tells them apart.
    model = folder if encoder.pooling == MEAN else f"{folder} {encoder.pooling}"
    try:
        with open_vectors(index, model) as store:
            stored = store.ids()
            missing = [record_id for record_id in candidates if record_id not in stored]
            new = missing[:max_new]
            _embed(index, store, encoder, new, progress)
            cosines = _compare(store, encoder, query, set(candidates), limit)
    except VectorStoreError as error:
        raise UnavailableError(str(error)) from None
    return Nearest(cosines, len(missing) - len(new))


def rerank(index: Index, folder: str, query: str, ids: Sequence[RecordId]) -> dict[RecordId, float]:
    """Returns the cross-encoder's score for each record, best first."""
    records = in_given_order(index, ids)
    texts = [_text_of(record) for record in records]
    encoder = load_encoder(folder, index.workspace.cache)
    scores = encoder.score(printable(query[:_MAX_RERANKED_QUERY]), texts)
    ranked = sorted(zip(records, scores, strict=True), key=lambda pair: -pair[1])
    return {record.id: score for record, score in ranked}


def _text_of(record: Record) -> str:
    return "\n".join(searchable(record))[:_MAX_TEXT]


def _embed(
    index: Index,
    store: VectorStore,
    encoder: Encoder,
    ids: list[RecordId],
    progress: Progress,
) -> None:
    """Stores a batch at a time, so that an interrupted run is not lost."""
    for start in range(0, len(ids), _EMBEDDED_AT_ONCE):
        records = records_by_id(index, ids[start : start + _EMBEDDED_AT_ONCE])
        vectors = encoder.embed([_text_of(record) for record in records]).astype(_STORED_TYPE)
        pairs = zip(records, vectors, strict=True)
        store.add({record.id: vector.tobytes() for record, vector in pairs})
        if progress and len(ids) > _EMBEDDED_AT_ONCE:
            progress(start + len(records), len(ids), "Embedding records")


def _compare(
    store: VectorStore, encoder: Encoder, query: str, candidates: set[RecordId], limit: int
) -> dict[RecordId, float]:
    (query_vector,) = encoder.embed([printable(query[:_MAX_TEXT])])
    size = len(query_vector) * _STORED_TYPE.itemsize
    best: list[tuple[float, RecordId]] = []
    for batch in store.batches():
        ids = [key for key, vector in batch.items() if key in candidates and len(vector) == size]
        table = np.frombuffer(b"".join(batch[key] for key in ids), _STORED_TYPE)
        cosines = table.reshape(-1, len(query_vector)).astype(np.float32) @ query_vector
        best += [(float(cosines[row]), ids[row]) for row in np.argsort(-cosines)[:limit]]
        best = sorted(best, reverse=True)[:limit]
    return {record_id: cosine for cosine, record_id in best if cosine >= _MIN_SIMILARITY}
