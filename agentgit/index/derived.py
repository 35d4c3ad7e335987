"""Keeps what was learnt from history in the index, beside the records from the refs."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from agentgit.index.index import Index
from agentgit.index.load import next_number, remove_numbers, write_rows
from agentgit.index.queries import EACH, each
from agentgit.index.rows import derived_rows
from agentgit.index.schema import DERIVED
from agentgit.model.encoding import encode
from agentgit.model.ids import RecordId
from agentgit.model.record import Record


def store_derived(
    index: Index, records: Sequence[Record], dropped: Collection[RecordId] = (), **notes: Any
) -> None:
    """Add or replace `records`, remove the `dropped`, and keep `notes` on how far learning is."""

    def store() -> None:
        db = index.writable()
        new = {record.id: record for record in records}
        sql = f"SELECT n, id, data FROM entries WHERE id IN {EACH} AND +origin = ?"
        with db:
            db.execute("BEGIN IMMEDIATE")
            outdated = []
            for number, key, data in db.execute(sql, [each([*new, *dropped]), DERIVED]).fetchall():
                if key in new and data == encode(new[key].fields):
                    del new[key]
                else:
                    outdated.append(number)
            remove_numbers(db, outdated)
            write_rows(db, derived_rows(new.values(), next_number(db)))
            for name, note in notes.items():
                db.execute("REPLACE INTO meta VALUES (?, ?)", [f"learnt {name}", json.dumps(note)])

    index.with_repair(store)
