"""The tables that find dead ends by their fingerprints. The first search for a repeat builds them.

- `fingerprints` has a row for each, with the number `n` of its dead end.
- `fingerprint_keys` finds one by a few of its hashes, and says how many of those must be met.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from typing import NamedTuple

from agentgit.index.building import INDEX_FILE
from agentgit.index.schema import VERSION
from agentgit.model.fingerprint import Fingerprint, read_fingerprints
from agentgit.model.ids import RecordId
from agentgit.store.refs import record_refs
from agentgit.workspace.workspace import Workspace

# A change to these, or to what is kept in them, needs a new `schema.VERSION`.
TABLES = (
    """CREATE TABLE IF NOT EXISTS fingerprints(
        number INTEGER PRIMARY KEY, n INTEGER NOT NULL, hashes TEXT NOT NULL)""",
    """CREATE TABLE IF NOT EXISTS fingerprint_keys(
        key INTEGER, number INTEGER, needed INTEGER, PRIMARY KEY(key, number)) WITHOUT ROWID""",
)
LAST_DONE = "SELECT coalesce((SELECT CAST(value AS INTEGER) FROM meta WHERE name = 'shapes'), 0)"
IS_BEHIND = f"""SELECT EXISTS (
    SELECT 1 FROM entries INDEXED BY by_kind WHERE kind = 'dead_end' AND n > ({LAST_DONE}))"""
_CANDIDATES = """SELECT r.id, f.hashes FROM (
        SELECT k.number FROM json_each(?) j CROSS JOIN fingerprint_keys k ON k.key = j.value
        GROUP BY k.number HAVING count(*) >= max(k.needed)
    ) JOIN fingerprints f USING (number) CROSS JOIN records r ON r.n = f.n"""
_HAS_TABLES = "SELECT 1 FROM sqlite_master WHERE name = 'fingerprint_keys'"
_PATIENCE_S = 1

Query = Callable[[str, Sequence[object]], list[tuple[str, str]]]


class Candidate(NamedTuple):
    """A fingerprint that shares enough keys with some code to be worth comparing."""

    record_id: RecordId
    fingerprint: Fingerprint


def candidates(query: Query, hash_sets: Sequence[Collection[int]]) -> list[list[Candidate]]:
    """The candidates for each set of hashes."""
    if not query(_HAS_TABLES, ()):
        return [[] for _ in hash_sets]
    found = []
    for hashes in hash_sets:
        rows = query(_CANDIDATES, [json.dumps(sorted(hashes))])
        found.append(
            [
                Candidate(RecordId(record_id), fingerprint)
                for record_id, stored in rows
                for fingerprint in read_fingerprints([json.loads(stored)])
            ]
        )
    return found


def candidates_if_current(
    workspace: Workspace, hash_sets: Callable[[], Sequence[Collection[int]]]
) -> list[list[Candidate]] | None:
    """As `candidates`, without the cost of loading `Index`. None if the index needs any work.

    `hash_sets` is called only if there are fingerprints. Otherwise the answer is empty.
    """
    refs = record_refs(workspace.repo)
    path = workspace.shared_file(INDEX_FILE)
    escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    try:
        with closing(sqlite3.connect(f"file:{escaped}?mode=ro", _PATIENCE_S, uri=True)) as db:
            if db.execute("PRAGMA user_version").fetchone() != (VERSION,):
                return None
            indexed = db.execute("SELECT value FROM meta WHERE name = 'refs'").fetchone()
            if not indexed or json.loads(indexed[0]) != refs or db.execute(IS_BEHIND).fetchone()[0]:
                return None
            if not db.execute(_HAS_TABLES).fetchone():
                return []
            return candidates(lambda sql, values: db.execute(sql, values).fetchall(), hash_sets())
    except (sqlite3.Error, ValueError):  # `Index` mends it, or says what is wrong
        return None
