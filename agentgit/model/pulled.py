"""The records that a sync wrote on a tracker's behalf.

Clones pull from a tracker each by itself, often before they have each other's records. So one
change can be on record several times, in versions that never saw each other.
"""

from collections.abc import Sequence

from agentgit.model.ids import RecordId
from agentgit.model.record import Record

TRACKER_RUNTIME = "tracker"


def is_pulled(record: Record) -> bool:
    return record.runtime == TRACKER_RUNTIME


def without_overtaken(latest: list[Record], versions: Sequence[Record], field: str) -> list[Record]:
    """Of the `latest` versions of a field, leave out any that another saw by way of the tracker."""
    if len(latest) < 2 or not any(map(is_pulled, versions)):
        return latest
    by_id = {version.id: version for version in versions}
    histories = {version.id: _history(version, by_id) for version in latest}

    def overtakes(newer: Record, older: Record) -> bool:
        for seen_id in histories[newer.id] - histories[older.id]:
            seen = by_id[seen_id]
            if is_pulled(older) and is_pulled(seen) and seen.time > older.time:
                return True  # a later look at the same tracker
            is_same_change = seen.fields.get(field) == older.fields.get(field)
            if seen is not newer and is_same_change and (is_pulled(older) or is_pulled(seen)):
                return True
        return False

    return [
        version
        for version in latest
        if not any(other.time > version.time and overtakes(other, version) for other in latest)
    ]


def _history(version: Record, by_id: dict[RecordId, Record]) -> set[RecordId]:
    """It, and every version that it came after."""
    found = {version.id}
    pending = [version]
    while pending:
        earlier = {key for key in pending.pop().links.get("after", ()) if key in by_id} - found
        found |= earlier
        pending += [by_id[key] for key in earlier]
    return found
