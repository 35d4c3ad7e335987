"""What the index says of the records that were learnt from history."""

import json
from collections.abc import Iterable
from typing import Any

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, records_where, sql_limit
from agentgit.index.schema import DERIVED
from agentgit.model.ids import RecordId
from agentgit.model.record import Record

_DERIVED = f"origin != '' AND origin = '{DERIVED}'"  # the first half lets SQLite use `by_origin`


def learning_note(index: Index, name: str) -> Any:
    """A note that `store_derived` kept; None if there is none, as after a rebuild."""
    rows = index.query("SELECT value FROM meta WHERE name = ?", [f"learnt {name}"])
    return json.loads(rows[0][0]) if rows else None


def derived_ids(index: Index) -> list[RecordId]:
    return [key for (key,) in index.query(f"SELECT id FROM entries WHERE {_DERIVED}")]


def count_derived(index: Index) -> dict[str, int]:
    """How many there are of each kind."""
    return dict(index.query(f"SELECT kind, count(*) FROM records WHERE {_DERIVED} GROUP BY kind"))


def count_agent_commits(index: Index) -> int:
    sql = f"SELECT count(*) FROM records WHERE {_DERIVED} AND kind = 'commit' AND agent != ''"
    return int(index.query(sql)[0][0])


def agents_of(index: Index, ids: Iterable[RecordId]) -> dict[RecordId, str]:
    """The agent of each of these records that names one."""
    sql = f"SELECT id, agent FROM records WHERE id IN {EACH} AND agent != ''"
    return dict(index.query(sql, [each(ids)]))


def newest_derived(index: Index, kinds: Iterable[str], limit: int | None = None) -> list[Record]:
    condition = f"{_DERIVED} AND kind IN {EACH} ORDER BY r.time DESC, r.id LIMIT ?"
    return records_where(index, condition, [each(kinds), sql_limit(limit)])
