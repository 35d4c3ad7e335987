"""Keeps embeddings in a file beside the index, since they cost too much to be rebuilt with it."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.model.ids import RecordId
from agentgit.system.files import remove

_TABLES = """
CREATE TABLE IF NOT EXISTS model(name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS vectors(id TEXT NOT NULL UNIQUE, vector BLOB NOT NULL);
"""
_TIMEOUT_S = 60
_BATCH = 10_000
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class VectorStoreError(AgentGitError):
    """The file of embeddings cannot be read or written."""


class VectorStore:
    """The vectors that one model made, by record."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def ids(self) -> set[RecordId]:
        return {record_id for (record_id,) in self._db.execute("SELECT id FROM vectors")}

    def add(self, vectors: Mapping[RecordId, bytes]) -> None:
        with self._db:
            self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())

    def batches(self) -> Iterator[dict[RecordId, bytes]]:
        """Yields all the vectors, a bounded number at a time."""
        cursor = self._db.execute("SELECT id, vector FROM vectors")
        while rows := cursor.fetchmany(_BATCH):
            yield dict(rows)


@contextmanager
def open_vectors(index: Index, model: str) -> Iterator[VectorStore]:
    """Opens the vectors that `model` made. In read-only mode, it opens a temporary copy."""
    try:
        with closing(_connect_or_recreate(index, model)) as db:
            yield VectorStore(db)
    except (sqlite3.DatabaseError, OSError) as error:
        raise VectorStoreError(f"the embeddings cannot be kept ({error})") from None


def prune(index: Index) -> None:
    """Erases the vectors of forgotten and purged records, since a vector gives its text away."""
    if index.workspace.read_only or not os.path.exists(_path(index)):
        return
    with closing(sqlite3.connect(_path(index), timeout=_TIMEOUT_S)) as db:
        try:
            _delete_orphans(index, db)
        except sqlite3.DatabaseError:
            remove(_path(index))


def _path(index: Index) -> str:
    return index.workspace.shared_file("vectors.sqlite")


def _connect_or_recreate(index: Index, model: str) -> sqlite3.Connection:
    try:
        return _connect(index, model)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in _DAMAGED or index.workspace.read_only:
            raise
    remove(_path(index))
    return _connect(index, model)


def _connect(index: Index, model: str) -> sqlite3.Connection:
    if index.workspace.read_only:
        db = _temporary_copy(_path(index))
    else:
        db = sqlite3.connect(_path(index), timeout=_TIMEOUT_S)
    db.executescript(_TABLES)
    _delete_orphans(index, db)
    if db.execute("SELECT name FROM model").fetchall() != [(ascii(model),)]:
        with db:
            db.execute("DELETE FROM vectors")
            db.execute("DELETE FROM model")
            db.execute("INSERT INTO model VALUES (?)", [ascii(model)])
    return db


def _temporary_copy(path: str) -> sqlite3.Connection:
    copy = sqlite3.connect("")
    if os.path.exists(path):
        with closing(sqlite3.connect(path, timeout=_TIMEOUT_S)) as original:
            original.backup(copy)
    return copy


def _delete_orphans(index: Index, db: sqlite3.Connection) -> None:
    """Deletes the vectors whose records the index no longer shows."""
    db.execute("PRAGMA secure_delete = ON")
    not_indexed = """SELECT value FROM json_each(?)
        WHERE NOT EXISTS (SELECT 1 FROM records r WHERE r.id = value)"""
    orphans = []
    cursor = db.execute("SELECT id FROM vectors")
    while rows := cursor.fetchmany(_BATCH):
        ids = json.dumps([record_id for (record_id,) in rows])
        orphans += index.db.execute(not_indexed, [ids]).fetchall()
    with db:
        db.executemany("DELETE FROM vectors WHERE id = ?", orphans)
