"""Tells apart the records that a sync wrote on a tracker's behalf."""

from agentgit.model.record import Record

TRACKER_RUNTIME = "tracker"


def is_pulled(record: Record) -> bool:
    return record.runtime == TRACKER_RUNTIME
