"""Brings the tables of fingerprints up to date with the dead ends in the index."""

import json
from collections.abc import Callable
from math import ceil

from agentgit.index.fingerprint_table import IS_BEHIND, LAST_DONE, TABLES
from agentgit.index.index import Index
from agentgit.index.queries import COLUMNS, to_record
from agentgit.model.fingerprint import Fingerprint
from agentgit.model.record import Record

# A copy holds 70% of a fingerprint, so it lacks two thirds of 16 keys once in 4,000 times.
_KEYS = 16
_SHARE_OF_KEYS_NEEDED = 1 / 3
# From `entries`: the tables are shared, and this index's `records` may hide what others show.
_NEW_DEAD_ENDS = f"SELECT r.n, {COLUMNS} FROM entries r WHERE r.n > ? AND r.kind = 'dead_end'"


def load_fingerprints(index: Index, fingerprints_of: Callable[[Record], list[Fingerprint]]) -> None:
    """Add those of the dead ends that came since the last call."""
    if not index.db.execute(IS_BEHIND).fetchone()[0]:
        return
    with index.writable() as db:
        db.execute("BEGIN IMMEDIATE")
        for table in TABLES:
            db.execute(table)
        (done,) = db.execute(LAST_DONE).fetchone()  # another process may be ahead
        keys = []
        for n, *columns in db.execute(_NEW_DEAD_ENDS, [done]):
            for fingerprint in fingerprints_of(to_record(*columns)):
                row = (n, json.dumps(fingerprint.as_json()))
                number = db.execute("INSERT INTO fingerprints VALUES (NULL, ?, ?)", row).lastrowid
                lowest = sorted(fingerprint.shapes or fingerprint.lines)[:_KEYS]
                needed = ceil(len(lowest) * _SHARE_OF_KEYS_NEEDED)
                keys += [(key, number, needed) for key in lowest]
        db.executemany("INSERT INTO fingerprint_keys VALUES (?, ?, ?)", sorted(keys))
        db.execute("REPLACE INTO meta SELECT 'shapes', max(n) FROM entries")
