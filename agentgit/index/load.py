"""Bringing the index from one state of the refs to another, by tree diffs."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice

from agentgit.git.repo import Repo
from agentgit.git.tree_walk import TreeFile
from agentgit.index.building import CountProgress
from agentgit.index.damage import UnusableIndexError
from agentgit.index.rows import Files, Piece, Row, Tables, rows_in_worker, rows_of
from agentgit.model.ids import CommitId
from agentgit.store.snapshot import Snapshot
from agentgit.system.workers import in_workers
from agentgit.workspace.workspace import Workspace

_BATCH = 10_000
_ROWS_PER_STATEMENT = 25
_LOAD_CACHE_KIB = 200_000  # ids come in random order, so their whole index must fit
_USUAL_CACHE_KIB = 2000
_OUT_OF_STEP = "it holds records that the refs no longer do"


def load(
    workspace: Workspace,
    db: sqlite3.Connection,
    indexed: dict[str, list[CommitId]],
    sources: dict[str, list[CommitId]],
    progress: CountProgress | None,
) -> None:
    """Add the records of each stream's `sources` to an index that holds those of `indexed`."""
    repo = workspace.repo
    db.execute(f"PRAGMA cache_size = -{_LOAD_CACHE_KIB}")
    for stream, commits in sources.items():
        if commits == indexed.get(stream, []):
            continue
        snapshots = [Snapshot(repo, commit) for commit in commits]
        old = _starting_point(repo, indexed.get(stream, []), snapshots)
        for snapshot in snapshots:
            if snapshot.missing:
                workspace.warn("a shallow fetch left older records out; run `git agent fetch`")
            files = snapshot.changed_since(old)
            insert(repo, db, stream, files, progress, snapshot.size() - old.size())
            if not old.commit:
                old = snapshot
    db.execute(f"PRAGMA cache_size = -{_USUAL_CACHE_KIB}")


def _starting_point(repo: Repo, indexed: list[CommitId], new: list[Snapshot]) -> Snapshot:
    """The snapshot that the index holds already, provided that `new` only adds to it."""
    if not indexed:
        return Snapshot(repo, None)
    if not new or None in repo.reader.ids(indexed):
        raise UnusableIndexError(_OUT_OF_STEP)
    old = Snapshot(repo, indexed[0])
    if old.epoch != new[0].epoch or old.beyond(new[0]):
        raise UnusableIndexError(_OUT_OF_STEP)
    return old


def insert(
    repo: Repo,
    db: sqlite3.Connection,
    stream: str,
    files: Iterable[TreeFile],
    progress: CountProgress | None = None,
    expected: int = 0,
) -> None:
    """Add the records in `files`. Other files are noted as skipped."""
    first = next_number(db)
    done = 0
    for parsed, tables in _parse(repo, stream, iter(files), first):
        write_rows(db, tables)
        completes_a_batch = (done + parsed) // _BATCH > done // _BATCH
        done += parsed
        if progress and completes_a_batch:
            progress(done, max(done + 1, expected))
    if progress and done >= _BATCH:
        progress(done, done)


def next_number(db: sqlite3.Connection) -> int:
    """The number for the next record. That of a removed record is never used again."""
    removed = "SELECT CAST(value AS INTEGER) FROM meta WHERE name = 'last removed'"
    sql = f"SELECT max(coalesce(max(n), 0), coalesce(({removed}), 0)) + 1 FROM entries"
    return int(db.execute(sql).fetchone()[0])


def remove_numbers(db: sqlite3.Connection, numbers: list[int]) -> None:
    """Take records out. The build gets a new name, so that no cached answer outlives them."""
    if not numbers:
        return
    db.execute("REPLACE INTO meta VALUES ('last removed', ?)", [next_number(db) - 1])
    for table in ("entries", "tags", "paths", "marks", "links"):
        sql = f"DELETE FROM {table} WHERE n IN (SELECT value FROM json_each(?))"
        db.execute(sql, [json.dumps(numbers)])
    db.execute("REPLACE INTO meta VALUES ('birth', hex(randomblob(8)))")


def _parse(repo: Repo, stream: str, files: Iterator[TreeFile], first: int) -> Iterator[Piece]:
    """Rows in the order of `files`. Past one batch, workers parse while this process inserts."""
    batches = _batches(files)
    first_batch = next(batches, [])
    if len(first_batch) < _BATCH:
        yield from rows_of(repo, stream, first_batch, first)
        return
    numbered = zip(chain([first_batch], batches), count(first, _BATCH))
    jobs = ((repo.git_dir, stream, batch, start) for batch, start in numbered)
    for (_, _, batch, start), pieces in in_workers(rows_in_worker, jobs):
        done = 0
        for parsed, tables in pieces:
            yield parsed, tables
            done += parsed
        yield from rows_of(repo, stream, batch[done:], start + done)  # what a failed worker left


def _batches(files: Iterator[TreeFile]) -> Iterator[Files]:
    while batch := list(islice(files, _BATCH)):
        yield batch


def write_rows(db: sqlite3.Connection, tables: Tables) -> None:
    entries = tables.pop("entries")
    repeated: set[object] = set()
    if _insert_rows(db, "entries", entries) < len(entries):
        repeated = _update_repeated(db, entries)
    for table, rows in tables.items():
        if repeated:
            rows = [row for row in rows if row[-1] not in repeated]
        _insert_rows(db, table, rows)


def _update_repeated(db: sqlite3.Connection, entries: list[Row]) -> set[object]:
    """A record that was already there keeps its number, and takes its new path.

    Returns the numbers that went unused because of that.
    """
    first_number = entries[0][0]
    added = {n for (n,) in db.execute("SELECT n FROM entries WHERE n >= ?", [first_number])}
    unused = set()
    for number, record_id, *_, path, _blob, _data in entries:
        if number not in added:
            unused.add(number)
            db.execute("UPDATE entries SET path = ? WHERE id = ?", [path, record_id])
    return unused


def _insert_rows(db: sqlite3.Connection, table: str, rows: list[Row]) -> int:
    """Returns how many were new. Many rows to a statement take a quarter less time than one."""
    if not rows:
        return 0
    placeholders = f"({','.join('?' * len(rows[0]))})"
    insert_one = f"INSERT OR IGNORE INTO {table} VALUES {placeholders}"
    insert_many = insert_one + f",{placeholders}" * (_ROWS_PER_STATEMENT - 1)
    remainder = len(rows) % _ROWS_PER_STATEMENT
    before = db.total_changes
    db.executemany(insert_one, rows[:remainder])
    for start in range(remainder, len(rows), _ROWS_PER_STATEMENT):
        db.execute(insert_many, [*chain(*rows[start : start + _ROWS_PER_STATEMENT])])
    return db.total_changes - before
