"""What the index knows of the records that a hold or a purge names."""

from collections.abc import Iterable
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import EACH, each
from agentgit.model.ids import BlobId, RecordId

_COLUMN_OF_SCOPE = {"record": "id", "session": "slug", "branch": "branch"}


class ScopeCount(NamedTuple):
    """How many records a record's id, a session or a branch has."""

    total: int
    published: int


def count_in_scope(
    index: Index, scope: str, name: str, unpublished: Iterable[RecordId]
) -> ScopeCount:
    """Count the records with this id, session slug or branch, as `scope` says."""
    sql = f"""SELECT count(*), total(id NOT IN {EACH}) FROM records
        WHERE {_COLUMN_OF_SCOPE[scope]} = ?"""
    ((total, published),) = index.query(sql, [each(unpublished), name])
    return ScopeCount(total, int(published))


def session_slugs_starting(index: Index, start: str, limit: int) -> list[str]:
    """The slugs of the sessions that start so, in order."""
    sql = "SELECT DISTINCT slug FROM entries WHERE slug >= ? AND slug < ? ORDER BY slug LIMIT ?"
    return [slug for (slug,) in index.query(sql, [start, start + "~", limit])]


def blobs_of(index: Index, ids: Iterable[RecordId]) -> list[BlobId]:
    """The blob that holds each of these records, forgotten or not."""
    rows = index.query(f"SELECT blob FROM entries WHERE id IN {EACH}", [each(ids)])
    return [BlobId(blob) for (blob,) in rows]
