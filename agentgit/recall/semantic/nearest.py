"""The records nearest in meaning to a query. Each record is embedded once."""

from __future__ import annotations

import sqlite3
from contextlib import closing

import numpy as np

from agentgit.index import vectors
from agentgit.index.index import Index
from agentgit.index.queries import Filter, records_by_id
from agentgit.index.word_table import HAS_WORDS, Progress
from agentgit.index.words import searchable
from agentgit.model.ids import printable
from agentgit.model.record import Record
from agentgit.recall.semantic.encoder import load
from agentgit.recall.semantic.models import UnavailableError

_LEAST_SIMILARITY = 0.25  # below this, texts share no subject
_MOST_TEXT = 2000
_EMBEDDED_AT_ONCE = 64
_COMPARED_AT_ONCE = 10_000


def text_of(record: Record) -> str:
    return "\n".join(searchable(record))[:_MOST_TEXT]


def nearest(
    index: Index,
    folder: str,
    query: str,
    wanted: Filter,
    limit: int,
    most_new: int | None,
    progress: Progress,
) -> tuple[dict[str, float], int]:
    """Ids with their cosines, best first; and how many records still wait to be embedded."""
    where, values = wanted.where()
    sql = f"SELECT r.id FROM records r WHERE {where} AND {HAS_WORDS} ORDER BY r.n DESC"
    ids = [key for (key,) in index.query(sql, values)]
    try:
        with closing(vectors.connect(index, folder)) as db:
            held = {key for (key,) in db.execute("SELECT id FROM vectors")}
            missing = [key for key in ids if key not in held]
            _embed(index, db, folder, missing[:most_new], progress)
            waiting = len(missing) - len(missing[:most_new])
            return _compare(db, folder, query, set(ids), limit), waiting
    except (sqlite3.DatabaseError, OSError) as error:
        raise UnavailableError(f"the embeddings cannot be kept ({error})") from None


def _embed(
    index: Index, db: sqlite3.Connection, folder: str, ids: list[str], progress: Progress
) -> None:
    for start in range(0, len(ids), _EMBEDDED_AT_ONCE):
        records = records_by_id(index, ids[start : start + _EMBEDDED_AT_ONCE])
        embedded = load(folder).embed([text_of(record) for record in records]).astype("<f2")
        rows = [(r.id, vector.tobytes()) for r, vector in zip(records, embedded, strict=True)]
        with db:  # a batch at a time, so that an interrupted run is not lost
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        if progress and len(ids) > _EMBEDDED_AT_ONCE:
            progress(start + len(records), len(ids), "Embedding records")


def _compare(
    db: sqlite3.Connection, folder: str, query: str, ids: set[str], limit: int
) -> dict[str, float]:
    (asked,) = load(folder).embed([printable(query[:_MOST_TEXT])])
    best: list[tuple[float, str]] = []
    cursor = db.execute("SELECT id, vector FROM vectors")
    while batch := cursor.fetchmany(_COMPARED_AT_ONCE):
        rows = [row for row in batch if row[0] in ids and len(row[1]) == 2 * len(asked)]
        table = np.frombuffer(b"".join(vector for _, vector in rows), "<f2")
        cosines = table.reshape(-1, len(asked)).astype(np.float32) @ asked
        best += [(float(cosines[at]), rows[at][0]) for at in np.argsort(-cosines)[:limit]]
        best = sorted(best, reverse=True)[:limit]
    return {key: cosine for cosine, key in best if cosine >= _LEAST_SIMILARITY}
