"""Opening the index: it is brought up to date with the refs, and rebuilt if it is damaged."""

import json
import os
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from agentgit.errors import AgentGitError
from agentgit.index.building import INDEX_FILE, PATIENCE_S, RECORDS, CountProgress, wait_for
from agentgit.index.damage import UnusableIndexError, is_busy, is_damage, was_replaced
from agentgit.index.schema import PAGE_BYTES, TABLES, VERSION
from agentgit.model.ids import CommitId
from agentgit.store.merge_fetched import merge_fetched
from agentgit.store.refs import STREAMS, RecordRefs, record_refs
from agentgit.store.safeguard import safeguard
from agentgit.system.files import remove
from agentgit.system.locks import Lock
from agentgit.workspace.workspace import Workspace

Progress = Callable[[int, int, str], None] | None  # how many are done, of how many, and of what
# The name of one build of the index, and the number of its last record. Records are only ever
# added to a build. It is a plain tuple because it is kept in the cache.
Extent = tuple[str, int]
Answer = TypeVar("Answer")


class Index:
    """An open index. `progress` hears how far a long load has come.

    Where the file cannot be written, the index works on a temporary copy instead.
    """

    since = ""  # the first day that it holds, if it lacks the older records

    def __init__(self, workspace: Workspace, progress: CountProgress | None = None) -> None:
        self.workspace = workspace
        self.path = workspace.shared_file(INDEX_FILE)
        self._progress = progress
        self._lock = Lock(workspace.shared_file("index.lock"), PATIENCE_S)
        self._may_write_file = not workspace.read_only
        self.refresh()

    @property
    def caveat(self) -> str:
        """What any answer must add, if the index lacks the older records."""
        if not self.since:
            return ""
        return f"only the records since {self.since} are indexed so far; ask again shortly"

    def extent(self) -> Extent | None:
        """How far it has come, for asking later what is new. None if it shows only some records."""
        if type(self) is not Index:  # every subclass leaves some out
            return None
        sql = """SELECT (SELECT value FROM meta WHERE name = 'birth'),
            (SELECT coalesce(max(n), 0) FROM entries)"""
        ((build, last),) = self.query(sql)
        return build or json.dumps(self.refs), last  # an older release left the build unnamed

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """All rows of a query."""
        return self.with_repair(lambda: self.db.execute(sql, parameters).fetchall())

    def with_repair(self, use_database: Callable[[], Answer]) -> Answer:
        """Call a function that uses `db`. If it comes upon damage, rebuild and call it again.

        Any other failure becomes a one-line error, and the index stays as it is.
        """
        try:
            return use_database()
        except sqlite3.Error as error:
            if is_damage(error):
                self.rebuild()
            elif was_replaced(error):
                self.refresh()
            else:
                raise self._failure(error) from None
        try:
            return use_database()
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def refresh(self) -> None:
        """Take in whatever was written or fetched since the last look."""
        wait_for(self.workspace, RECORDS, self._progress)
        try:
            self._connect()
            indexed = self._indexed_refs()  # first, so that the refs are at least as new
            self.refs = safeguard(self.workspace)
            if indexed != self.refs:
                self._update(indexed)
        except (sqlite3.Error, OSError) as error:
            if is_busy(error):
                raise self._failure(error) from None
            if is_damage(error) or not self._may_write_file:
                self.rebuild()
                return
            self._may_write_file = False  # a full disk must not stop a query
            self.refresh()

    def rebuild(self) -> None:
        """Build the index from nothing: in place of its file if that may be written."""
        if self._may_write_file:
            try:
                self._rebuild_file()
                return
            except (sqlite3.Error, OSError):
                self._may_write_file = False
        try:
            self.db = _temporary_database()
            self._create_tables()
            self._load()
        except sqlite3.OperationalError as error:
            raise AgentGitError(f"cannot build the index: {error}; check the disk") from None

    def writable(self) -> sqlite3.Connection:
        """A connection that may add derived tables. In read-only mode it is to a temporary copy."""
        if self._may_write_file:
            return self.db
        _, _, file_name = self.db.execute("PRAGMA database_list").fetchone()
        if file_name:
            copy = _temporary_database()
            self.db.backup(copy)
            self.db = copy
        return self.db

    def _failure(self, error: Exception) -> AgentGitError:
        if is_busy(error):
            return AgentGitError("another process has the index locked; try again when it is done")
        remedy = f"check the disk, or delete {self.path} to have it rebuilt"
        return AgentGitError(f"the index cannot answer: {error}; {remedy}")

    def _rebuild_file(self) -> None:
        with self._lock:
            remove(f"{self.path}-journal")
            remove(self.path)
            self._connect()
            self._load()

    def _connect(self) -> None:
        if self._may_write_file:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            self.db = sqlite3.connect(self.path, timeout=PATIENCE_S, isolation_level=None)
            self.db.execute("PRAGMA synchronous = OFF")  # it can always be rebuilt
        else:
            escaped = self.path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
            self.db = sqlite3.connect(f"file:{escaped}?mode=ro", timeout=PATIENCE_S, uri=True)
        if self._version() == VERSION:
            return
        if self._may_write_file:
            with self._lock:
                if not self.db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    self._create_tables()
        if self._version() != VERSION:
            raise UnusableIndexError("it is of another version")

    def _version(self) -> int:
        return int(self.db.execute("PRAGMA user_version").fetchone()[0])

    def _create_tables(self) -> None:
        self.db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        self.db.executescript(f"BEGIN; {TABLES} PRAGMA user_version = {VERSION}; COMMIT;")

    def _meta(self, name: str) -> Any:
        sql = "SELECT CAST(value AS BLOB) FROM meta WHERE name = ?"
        row = self.db.execute(sql, (name,)).fetchone()
        try:
            return json.loads(row[0]) if row else None
        except ValueError:
            raise UnusableIndexError("it does not say which refs it holds") from None

    def _indexed_refs(self) -> RecordRefs | None:
        """The refs as they stood at the last load. None if that left fetched records unmerged."""
        stored = self._meta("refs")
        return None if stored is None else RecordRefs(stored)

    def _update(self, indexed: RecordRefs | None) -> None:
        if not self._may_write_file:
            self.writable()
            self._load()
            return
        with self._lock:
            was_loaded_meanwhile = indexed != self._indexed_refs()
            self._load(None if was_loaded_meanwhile else indexed)

    def _load(self, indexed: RecordRefs | None = None) -> None:
        """Add the new records. Give the refs last `indexed` only if `self.refs` is current."""
        # Imported late: most queries find the index up to date, and need not read the store.
        from agentgit.index.load import load

        refs = self.refs if indexed else record_refs(self.workspace.repo)
        merged_refs = self._merge_fetched(refs, indexed)
        if merged_refs is not None:
            refs = merged_refs
        sources = _commits_to_index(refs, with_fetched=merged_refs is None)
        with self.db as db:
            db.execute("BEGIN IMMEDIATE")
            load(self.workspace, db, self._meta("sources") or {}, sources, self._progress)
            db.execute("REPLACE INTO meta VALUES ('sources', ?)", [json.dumps(sources)])
            db.execute("REPLACE INTO meta VALUES ('refs', ?)", [json.dumps(merged_refs)])
            db.execute("INSERT OR IGNORE INTO meta VALUES ('birth', hex(randomblob(8)))")
        self.refs = refs

    def _merge_fetched(self, refs: RecordRefs, indexed: RecordRefs | None) -> RecordRefs | None:
        """The refs after fetched records are merged into the local ones; None if they cannot be."""
        if self.workspace.read_only:
            return None
        try:
            return merge_fetched(self.workspace, refs, indexed)
        except (AgentGitError, OSError) as error:
            self.workspace.warn(f"fetched records may be incomplete: {error}")
            return None


def _commits_to_index(refs: RecordRefs, with_fetched: bool) -> dict[str, list[CommitId]]:
    """For each stream, the commits whose records the index should hold."""
    commits: dict[str, list[CommitId]] = {}
    for stream in STREAMS:
        commits[stream] = []
        if local := refs.local(stream):
            commits[stream].append(local)
        if with_fetched:
            commits[stream] += refs.fetched_tips(stream)
    return commits


def _temporary_database() -> sqlite3.Connection:
    """It needs no disk until it outgrows its cache."""
    db = sqlite3.connect("", isolation_level=None)
    db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
    db.execute("PRAGMA journal_mode = MEMORY")
    return db
