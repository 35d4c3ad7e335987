"""Finds the records that say what was last synced with a tracker."""

from agentgit.index.index import Index
from agentgit.index.queries import field, records_where
from agentgit.model.record import Record


def sync_records(index: Index, tracker_key: str) -> list[Record]:
    """Return those of one tracker, oldest first."""
    condition = f"r.kind = 'link' AND {field('synced.tracker')} = ? ORDER BY r.time, r.id"
    return records_where(index, condition, [tracker_key])
