"""The query that finds the records which end others."""

from agentgit.index.index import Index
from agentgit.index.queries import records_where
from agentgit.index.schema import DERIVED
from agentgit.model.record import Record


def ending_records(index: Index) -> list[Record]:
    """The records that someone wrote to supersede, confirm or retire another, oldest first."""
    ending = "r.n IN (SELECT n FROM links WHERE rel IN ('supersedes', 'retires'))"
    return records_where(index, f"{ending} AND +r.origin != ? ORDER BY +r.time", [DERIVED])
