"""Bringing the index from one state of the refs to another, by tree diffs."""

from __future__ import annotations

import sqlite3
from itertools import chain, count, islice

from agentgit.git.cat_file import reader
from agentgit.index.damage import UnusableIndexError
from agentgit.index.rows import rows_in_worker, rows_of
from agentgit.store.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from agentgit.git.repo import Repo
    from agentgit.index.rows import Row, Tables
    from agentgit.workspace.workspace import Workspace

_BATCH = 10_000
_AT_ONCE = 25
_CACHE_KIB = 200_000  # ids come in random order, so their whole index must fit


def load(
    workspace: Workspace,
    db: sqlite3.Connection,
    indexed: dict[str, list[str]],
    sources: dict[str, list[str]],
    progress: Callable[[int, int], None] | None,
) -> None:
    """Add the records of the commits `sources` to an index that holds those of `indexed`."""
    db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    for stream, commits in sources.items():
        if commits == indexed.get(stream, []):
            continue
        snapshots = [Snapshot(workspace.repo, commit) for commit in commits]
        old = _starting_point(workspace, indexed.get(stream, []), snapshots)
        for snapshot in snapshots:
            if snapshot.missing:
                workspace.warn("a shallow fetch left older records out; run `git agent fetch`")
            files = snapshot.changed_since(old)
            insert(workspace.repo, db, stream, files, progress, snapshot.size() - old.size())
            old = old if old.commit else snapshot
    db.execute("PRAGMA cache_size = -2000")


def _starting_point(workspace: Workspace, indexed: list[str], new: list[Snapshot]) -> Snapshot:
    repo = workspace.repo
    if not indexed:
        return Snapshot(repo, None)
    if not new or None in reader(repo).ids(indexed):
        raise UnusableIndexError("it holds records that the refs no longer do")
    old = Snapshot(repo, indexed[0])
    if old.epoch != new[0].epoch or old.beyond(new[0]):
        raise UnusableIndexError("it holds records that the refs no longer do")
    return old


def insert(
    repo: Repo,
    db: sqlite3.Connection,
    stream: str,
    files: Iterable[tuple[str, str]],
    progress: Callable[[int, int], None] | None = None,
    expected: int = 0,
) -> None:
    """Add the records in `files`, each a path and a blob id, and note those that are none."""
    first = db.execute("SELECT coalesce(max(n), 0) + 1 FROM entries").fetchone()[0]
    done = 0
    for parsed, tables in _parsed(repo, stream, iter(files), first):
        _write(db, tables)
        done += parsed
        if progress and done // _BATCH > (done - parsed) // _BATCH:
            progress(done, max(done + 1, expected))
    if progress and done >= _BATCH:
        progress(done, done)


def _parsed(
    repo: Repo, stream: str, files: Iterator[tuple[str, str]], first: int
) -> Iterator[tuple[int, Tables]]:
    """Rows in the order of `files`. Past one batch, workers parse while this process inserts."""
    batches = iter(lambda: list(islice(files, _BATCH)), [])
    opening: list[tuple[str, str]] = next(batches, [])
    if len(opening) < _BATCH:
        yield from rows_of(repo, stream, opening, first)
        return
    from agentgit.system.workers import in_workers

    numbered = zip(chain([opening], batches), count(first, _BATCH))
    jobs = ((repo.git_dir, stream, batch, start) for batch, start in numbered)
    for (_, _, batch, start), pieces in in_workers(rows_in_worker, jobs):
        done = 0
        for parsed, tables in pieces:
            yield parsed, tables
            done += parsed
        yield from rows_of(repo, stream, batch[done:], start + done)


def _write(db: sqlite3.Connection, tables: Tables) -> None:
    """Insert the rows. A record that is already there keeps its number, and may have moved."""
    entries = tables.pop("entries")
    repeated = set()
    if _insert_rows(db, "entries", entries) < len(entries):
        added = {n for (n,) in db.execute("SELECT n FROM entries WHERE n >= ?", (entries[0][0],))}
        repeated = {n for n, *_ in entries} - added
        moves = [(path, key) for n, key, *_, path, _, _ in entries if n in repeated]
        db.executemany("UPDATE entries SET path = ? WHERE id = ?", moves)
    for table, rows in tables.items():
        _insert_rows(db, table, [r for r in rows if r[-1] not in repeated] if repeated else rows)


def _insert_rows(db: sqlite3.Connection, table: str, rows: list[Row]) -> int:
    """Returns how many were new. Many rows to a statement take a quarter less time than one."""
    if not rows:
        return 0
    blank = f"({','.join('?' * len(rows[0]))})"
    sql, odd = f"INSERT OR IGNORE INTO {table} VALUES {blank}", len(rows) % _AT_ONCE
    before = db.total_changes
    db.executemany(sql, rows[:odd])
    for at in range(odd, len(rows), _AT_ONCE):
        db.execute(sql + f",{blank}" * (_AT_ONCE - 1), [*chain(*rows[at : at + _AT_ONCE])])
    return db.total_changes - before
