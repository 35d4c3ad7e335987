"""The index: opened up to date, and rebuilt without a word when it cannot be trusted."""

from __future__ import annotations

import json
import os
import sqlite3

from agentgit.errors import AgentGitError
from agentgit.index.building import PATIENCE_S, RECORDS, wait_for
from agentgit.index.schema import PAGE_BYTES, TABLES, VERSION
from agentgit.store.merge_fetched import fetched_tips, fold, record_refs
from agentgit.store.refs import LOCAL, STREAMS
from agentgit.system.files import Lock, remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from agentgit.workspace.workspace import Workspace

FILE = "index.sqlite"
# Which build of the index, and its last record's number. Records are only ever added to a build.
Extent = tuple[str, int]
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


class Index:
    """`progress` hears how many records have been loaded, and of how many, during a long load."""

    since = ""  # the first day that it holds, if it lacks the older records

    def __init__(
        self, workspace: Workspace, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.workspace, self._progress = workspace, progress
        self.path = workspace.shared_file(FILE)
        self._lock = Lock(workspace.shared_file("index.lock"), PATIENCE_S)
        self._private = bool(workspace.read_only)  # work on a throwaway copy, if one is needed
        self.refresh()

    @property
    def caveat(self) -> str:
        """What any answer must add, if it lacks the older records."""
        said = f"only the records since {self.since} are indexed so far; ask again shortly"
        return said if self.since else ""

    def extent(self) -> Extent | None:
        """How far it has come, for asking later what is new. None if it shows only some records."""
        if type(self) is not Index:
            return None
        sql = """SELECT (SELECT value FROM meta WHERE name = 'birth'),
            (SELECT coalesce(max(n), 0) FROM entries)"""
        ((birth, last),) = self.query(sql)
        return birth or json.dumps(self.refs), last  # an older release left it unnamed

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """All rows of a query. Damage may show only now, and is mended then too."""
        try:
            return self.db.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.ProgrammingError) or error.sqlite_errorcode in _BUSY:
                raise
            self.rebuild()
            return self.db.execute(sql, parameters).fetchall()

    def refresh(self) -> None:
        """Take in whatever was written or fetched since the last look."""
        wait_for(self.workspace, RECORDS, self._progress)
        try:
            self._connect()
            indexed = self._meta("refs")  # first, so that the refs are at least as new
            self.refs = record_refs(self.workspace.repo)
            if indexed != self.refs:
                self._update(indexed)
        except (sqlite3.DatabaseError, OSError, ValueError):
            self.rebuild()

    def rebuild(self) -> None:
        if not self._private:
            try:
                with self._lock:
                    for suffix in ("-journal", ""):
                        remove(self.path + suffix)
                    self._connect()
                    self._load()
                return
            except (sqlite3.DatabaseError, OSError):  # a full disk must not stop a query
                self._private = True
        try:
            self.db = _throwaway()
            self._create()
            self._load()
        except sqlite3.OperationalError as error:
            raise AgentGitError(f"cannot build the index: {error}; check the disk") from None

    def writable(self) -> sqlite3.Connection:
        """A connection that may add derived tables. In read-only mode it is to a throwaway copy."""
        if self._private and self.db.execute("PRAGMA database_list").fetchone()[2]:
            copy = _throwaway()
            self.db.backup(copy)
            self.db = copy
        return self.db

    def _connect(self) -> None:
        if self._private:
            escaped = self.path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
            self.db = sqlite3.connect(f"file:{escaped}?mode=ro", timeout=PATIENCE_S, uri=True)
        else:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            self.db = sqlite3.connect(self.path, timeout=PATIENCE_S, isolation_level=None)
            self.db.execute("PRAGMA synchronous = OFF")  # it can always be rebuilt
        if self._version() == VERSION:
            return
        if not self._private:
            with self._lock:
                if not self.db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    self._create()
        if self._version() != VERSION:
            raise sqlite3.DatabaseError("an index of another version")

    def _version(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def _create(self) -> None:
        self.db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        self.db.executescript(f"BEGIN; {TABLES} PRAGMA user_version = {VERSION}; COMMIT;")

    def _meta(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else None

    def _update(self, indexed: dict[str, str] | None) -> None:
        if self._private:
            self.writable()
            self._load()
            return
        with self._lock:
            self._load(indexed if indexed == self._meta("refs") else None)

    def _load(self, indexed: dict[str, str] | None = None) -> None:
        """Give the refs last `indexed` only if nobody has loaded since `self.refs` were read."""
        from agentgit.index.load import load

        refs, folded = self.refs if indexed else record_refs(self.workspace.repo), False
        if not self.workspace.read_only:
            try:
                refs, folded = fold(self.workspace, refs, indexed), True
            except (AgentGitError, OSError) as error:
                self.workspace.warn(f"fetched records may be incomplete: {error}")
        sources = {}
        for stream in STREAMS:
            local = [refs[LOCAL + stream]] if LOCAL + stream in refs else []
            sources[stream] = local if folded else [*local, *fetched_tips(refs, stream)]
        db = self.db
        with db:
            db.execute("BEGIN IMMEDIATE")
            load(self.workspace, db, self._meta("sources") or {}, sources, self._progress)
            for name, value in (("sources", sources), ("refs", refs if folded else None)):
                db.execute("REPLACE INTO meta VALUES (?, ?)", (name, json.dumps(value)))
            db.execute("INSERT OR IGNORE INTO meta VALUES ('birth', hex(randomblob(8)))")
        self.refs = refs


def _throwaway() -> sqlite3.Connection:
    """It needs no disk until it outgrows its cache."""
    db = sqlite3.connect("", isolation_level=None)
    db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
    db.execute("PRAGMA journal_mode = MEMORY")
    return db
