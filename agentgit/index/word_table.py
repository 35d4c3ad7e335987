"""The FTS5 table of words, which the first search builds and each later one brings up to date."""

import sqlite3
from collections.abc import Iterator, Sequence

from agentgit.index.building import WORDS, wait_for
from agentgit.index.damage import UnusableIndexError
from agentgit.index.index import Index, Progress
from agentgit.index.queries import COLUMNS, HAS_WORDS, to_record
from agentgit.index.vectors import prune
from agentgit.index.words import indexed, searchable
from agentgit.model.ids import RecordId

# These pass between processes, so they are plain tuples.
RecordRow = tuple[int, RecordId, str, str, bytes]  # the record's number, and `COLUMNS`
WordRow = tuple[int, str, str]  # the record's number, its headline, and the rest
Batch = tuple[int, list[RecordRow]]  # the last number that it covers, and the records with words

# A change to this, or to what `words.indexed` gives, needs a new `schema.VERSION`.
_TABLE = """CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5(headline, rest, content='', tokenize='porter unicode61 remove_diacritics 2')"""
_BATCH = 10_000
_BATCH_BYTES = 32 << 20
_PIECE = 100
_LAST_DONE = "SELECT coalesce((SELECT CAST(value AS INTEGER) FROM meta WHERE name = 'words'), 0)"


def catch_up(index: Index, progress: Progress = None) -> bool:
    """Add the records that came since the last search. False if there are no records at all."""

    def report(done: int, total: int) -> None:
        if progress:
            progress(done, total, "Indexing words")

    if not index.since:  # an index of the newest records is there so as not to wait
        wait_for(index.workspace, WORDS, report)
    done, last = index.db.execute(f"{_LAST_DONE}, coalesce(max(n), 0) FROM entries").fetchone()
    if not done:  # a new index, as after a purge
        prune(index)
    if done >= last:
        return bool(last)
    db = index.writable()
    batches = _batches(db, done, last)
    if last - done <= _BATCH:
        for end, records in batches:
            _store(db, end, _word_rows(records))
        return True
    # Imported late: it loads `subprocess`, which only a long build has a use for.
    from agentgit.system.workers import in_workers

    for (end, records), pieces in in_workers(word_rows_in_worker, batches):
        rows = [row for piece in pieces for row in piece]
        rows += _word_rows(records[len(rows) :])  # what a failed worker left
        _store(db, end, rows)
        report(end - done, last - done)
    return True


def word_rows_in_worker(_end: int, records: Sequence[RecordRow]) -> Iterator[list[WordRow]]:
    for start in range(0, len(records), _PIECE):
        yield _word_rows(records[start : start + _PIECE])


def _batches(db: sqlite3.Connection, done: int, last: int) -> Iterator[Batch]:
    """The records numbered after `done`, up to `last`."""
    sql = f"""SELECT r.n, {COLUMNS} FROM records r WHERE r.n > ? AND r.n <= ?
        AND {HAS_WORDS} ORDER BY r.n"""
    while done < last:
        end = min(done + _BATCH, last)
        records = []
        size = 0
        cursor = db.execute(sql, [done, end])
        for row in cursor:
            number, *_, data = row
            records.append(row)
            size += len(data)
            if size > _BATCH_BYTES:
                end = number
                break
        cursor.close()
        yield end, records
        done = end


def _word_rows(records: Sequence[RecordRow]) -> list[WordRow]:
    rows = []
    for number, record_id, stream, path, data in records:
        text = searchable(to_record(record_id, stream, path, data))
        rows.append((number, indexed(text.headline), indexed(text.rest)))
    return rows


def _store(db: sqlite3.Connection, end: int, rows: list[WordRow]) -> None:
    """Each batch is a transaction of its own, so that an interrupted build is not lost."""
    try:
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.execute(_TABLE)
            (done,) = db.execute(_LAST_DONE).fetchone()  # another process may be ahead
            new = [(number, *texts) for number, *texts in rows if number > done]
            db.executemany("INSERT INTO words(rowid, headline, rest) VALUES (?, ?, ?)", new)
            db.execute("REPLACE INTO meta VALUES ('words', ?)", [str(max(done, end))])
    except sqlite3.IntegrityError:  # this table has no constraint, but FTS5's own tables do
        raise UnusableIndexError("its table of words is damaged") from None
