"""The FTS5 table, which the first search builds and each later one brings up to date."""

from __future__ import annotations

from agentgit.index.building import WORDS, wait_for
from agentgit.index.queries import COLUMNS, HAS_WORDS, to_record
from agentgit.index.words import indexed, searchable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable, Iterator, Sequence
    from typing import TypeAlias

    from agentgit.index.index import Index

Progress: TypeAlias = "Callable[[int, int, str], None] | None"  # done, of how many, and what
Stored = tuple[int, str, str, str, bytes]  # `n`, and `COLUMNS`
Texts = tuple[int, str, str]  # `n`, the headline, and the rest

# A change to this, or to what `words.indexed` gives, needs a new `schema.VERSION`.
_TABLE = """CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5(headline, rest, content='', tokenize='porter unicode61 remove_diacritics 2')"""
_BATCH = 10_000
_BATCH_BYTES = 32 << 20
_PIECE = 100
_DONE = "SELECT coalesce((SELECT CAST(value AS INTEGER) FROM meta WHERE name = 'words'), 0)"


def catch_up(index: Index, progress: Progress = None) -> bool:
    """Add the records that came since the last search. False if there are none at all."""

    def tell(done: int, total: int) -> None:
        if progress:
            progress(done, total, "Indexing words")

    if not index.since:  # the newest records are there so as not to wait
        wait_for(index.workspace, WORDS, tell)
    first, last = index.db.execute(f"{_DONE}, coalesce(max(n), 0) FROM entries").fetchone()
    if not first:  # a new index, as after a purge
        from agentgit.index.vectors import prune

        prune(index)
    if first >= last:
        return bool(last)
    db, is_long = index.writable(), last - first > _BATCH
    for end, texts in _texts(_batches(db, first, last), is_long):
        with db:  # a batch at a time, so that an interrupted build is not lost
            db.execute("BEGIN IMMEDIATE")
            db.execute(_TABLE)
            (done,) = db.execute(_DONE).fetchone()  # another process may be at it too
            new = [row for row in texts if row[0] > done]
            db.executemany("INSERT INTO words(rowid, headline, rest) VALUES (?, ?, ?)", new)
            db.execute("REPLACE INTO meta VALUES ('words', ?)", [str(max(done, end))])
        if is_long:
            tell(end - first, last - first)
    return True


def _batches(db: sqlite3.Connection, done: int, last: int) -> Iterator[tuple[int, list[Stored]]]:
    """The records that have words, each batch with the last number that it covers."""
    sql = f"""SELECT r.n, {COLUMNS} FROM records r WHERE r.n > ? AND r.n <= ?
        AND {HAS_WORDS} ORDER BY r.n"""
    while done < last:
        end, rows, size = min(done + _BATCH, last), [], 0
        cursor = db.execute(sql, [done, end])
        for row in cursor:
            rows.append(row)
            if (size := size + len(row[-1])) > _BATCH_BYTES:
                end = row[0]
                break
        cursor.close()
        yield end, rows
        done = end


def _texts(
    batches: Iterator[tuple[int, list[Stored]]], is_long: bool
) -> Iterator[tuple[int, list[Texts]]]:
    if not is_long:
        yield from ((end, _texts_of(rows)) for end, rows in batches)
        return
    from agentgit.system.workers import in_workers

    for (end, rows), pieces in in_workers(texts_in_worker, batches):
        texts = [row for piece in pieces for row in piece]
        yield end, texts + _texts_of(rows[len(texts) :])


def texts_in_worker(_end: int, rows: Sequence[Stored]) -> Iterator[list[Texts]]:
    return (_texts_of(rows[at : at + _PIECE]) for at in range(0, len(rows), _PIECE))


def _texts_of(rows: Sequence[Stored]) -> list[Texts]:
    parts = ((row[0], searchable(to_record(*row[1:]))) for row in rows)
    return [(n, indexed(headline), indexed(rest)) for n, (headline, rest) in parts]
