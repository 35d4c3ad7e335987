"""Lists the ids of the records that match a filter, without reading the records."""

from agentgit.index.index import Index
from agentgit.index.queries import HAS_WORDS, Filter
from agentgit.model.ids import RecordId


def matching_ids(index: Index, wanted: Filter) -> list[RecordId]:
    """Returns them newest first."""
    where, values = wanted.where()
    sql = f"SELECT r.id FROM records r WHERE {where} ORDER BY r.time DESC"
    return [record_id for (record_id,) in index.query(sql, values)]


def searchable_ids(index: Index, wanted: Filter) -> list[RecordId]:
    """Returns those that have text to search, the most recently indexed first."""
    where, values = wanted.where()
    sql = f"SELECT r.id FROM records r WHERE {where} AND {HAS_WORDS} ORDER BY r.n DESC"
    return [record_id for (record_id,) in index.query(sql, values)]
