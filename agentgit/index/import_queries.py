"""What an import asks the index, so as to add only what is new. Forgotten records count too."""

from collections.abc import Iterable
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each
from agentgit.model.ids import RecordId
from agentgit.store.refs import JOURNALS


class ImportedRecord(NamedTuple):
    import_key: str  # of the item that it was made from
    id: RecordId


def imported_records(index: Index, format_name: str, kind: str = "") -> list[ImportedRecord]:
    sql = """SELECT json_extract(CAST(data AS TEXT), '$.import_key'), id FROM entries
        WHERE stream = ? AND ? IN ('', kind) AND instr(data, ?)"""
    rows = index.query(sql, [JOURNALS, kind, f'from":"{format_name}"'.encode()])
    return [ImportedRecord(*row) for row in rows]


def stored_among(index: Index, ids: Iterable[RecordId]) -> set[RecordId]:
    rows = index.query(f"SELECT id FROM entries WHERE id IN {EACH}", [each(ids)])
    return {record_id for (record_id,) in rows}


def forgotten_ids(index: Index) -> set[RecordId]:
    """Returns every id that a tombstone names, whether or not its record is here."""
    rows = index.query("SELECT target FROM links WHERE rel = 'forgets'")
    return {record_id for (record_id,) in rows}
