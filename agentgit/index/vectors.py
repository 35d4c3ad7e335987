"""Where embeddings are kept: beside the index, since they cost too much to be rebuilt with it."""

from __future__ import annotations

import json
import os
import sqlite3

from agentgit.system.files import remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.index.index import Index

_TABLES = """
CREATE TABLE IF NOT EXISTS model(name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS vectors(id TEXT NOT NULL UNIQUE, vector BLOB NOT NULL);
"""
_PATIENCE_S = 60


def _path(index: Index) -> str:
    return index.workspace.shared_file("vectors.sqlite")


def connect(index: Index, model: str) -> sqlite3.Connection:
    """The vectors that `model` made of today's records. In read-only mode, a throwaway copy."""
    try:
        return _connect(index, model)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        if index.workspace.read_only:
            raise
        remove(_path(index))
        return _connect(index, model)


def _connect(index: Index, model: str) -> sqlite3.Connection:
    path = _path(index)
    db = sqlite3.connect("" if index.workspace.read_only else path, timeout=_PATIENCE_S)
    if index.workspace.read_only and os.path.exists(path):
        kept = sqlite3.connect(path, timeout=_PATIENCE_S)
        kept.backup(db)
        kept.close()
    db.executescript(_TABLES)
    _drop_strays(index, db)
    if db.execute("SELECT name FROM model").fetchall() != [(ascii(model),)]:
        with db:
            db.execute("DELETE FROM vectors")
            db.execute("DELETE FROM model")
            db.execute("INSERT INTO model VALUES (?)", [ascii(model)])
    return db


def prune(index: Index) -> None:
    """Erase the vectors of forgotten and purged records: a vector gives its text away."""
    if index.workspace.read_only or not os.path.exists(_path(index)):
        return
    db = sqlite3.connect(_path(index), timeout=_PATIENCE_S)
    try:
        _drop_strays(index, db)
    except sqlite3.DatabaseError:
        remove(_path(index))
    finally:
        db.close()


def _drop_strays(index: Index, db: sqlite3.Connection) -> None:
    db.execute("PRAGMA secure_delete = ON")
    gone = """SELECT value FROM json_each(?)
        WHERE NOT EXISTS (SELECT 1 FROM records r WHERE r.id = value)"""
    held, strays = db.execute("SELECT id FROM vectors"), []
    while batch := held.fetchmany(10_000):
        strays += index.db.execute(gone, [json.dumps([key for (key,) in batch])]).fetchall()
    with db:
        db.executemany("DELETE FROM vectors WHERE id = ?", strays)
