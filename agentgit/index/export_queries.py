"""What an export or a report asks the index."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import COLUMNS, EACH, Filter, field, to_record
from agentgit.index.schema import DERIVED
from agentgit.model.ids import RecordId, RunId, SessionId
from agentgit.model.record import Record

_PAGE = 500
_SAME_ORDER_EVERYWHERE = "ORDER BY r.time, r.id"


class StoredRecord(NamedTuple):
    record: Record
    path: str  # in its stream's tree
    data: bytes


def stored_records(
    index: Index, wanted: Filter, stream: str | None = None
) -> Iterator[StoredRecord]:
    """Yields records with their bytes, oldest first, in an order that every clone shares."""
    where, values = wanted.where()
    where += " AND r.origin != ?"  # what was learnt from history is never exported
    values.append(DERIVED)
    if stream:
        where += " AND r.stream = ?"
        values.append(stream)
    sql = f"SELECT r.n FROM records r WHERE {where} {_SAME_ORDER_EVERYWHERE}"
    numbers = [number for (number,) in index.query(sql, values)]
    page_sql = f"SELECT {COLUMNS} FROM entries r WHERE r.n IN {EACH} {_SAME_ORDER_EVERYWHERE}"
    for start in range(0, len(numbers), _PAGE):
        page = json.dumps(numbers[start : start + _PAGE])
        for record_id, its_stream, path, data in index.query(page_sql, [page]):
            yield StoredRecord(to_record(record_id, its_stream, path, data), path, data)


def models_of_run(index: Index, run: RunId) -> list[str]:
    """Returns the models that the run's `change` records name."""
    sql = f"SELECT DISTINCT {field('model')} FROM records r WHERE r.run = ? AND +r.kind = 'change'"
    return [model for (model,) in index.query(sql, [run]) if model]


def sessions_by_debrief(index: Index) -> dict[RecordId, SessionId]:
    """Returns the session that each debrief closed."""
    sql = f"SELECT {field('source')}, {field('session')} FROM records r WHERE r.kind = 'session'"
    return dict(index.query(sql))
