"""A captured dead end is one that the hooks wrote unasked. It is provisional until confirmed."""

from collections.abc import Iterable

from agentgit.model.fingerprint import FIELD
from agentgit.model.record import Json, Record

# A field: true in such a record, and that record's id in the one that confirms it.
CAPTURED = "captured"


def is_unconfirmed(record: Record) -> bool:
    return record.fields.get(CAPTURED) is True and record.fields.get("provisional") is True


def inherited_fields(content: Json, superseded: Iterable[Record]) -> Json:
    """Returns what an entry takes over from a captured dead end, whose code is gone by now."""
    captured = next(filter(is_unconfirmed, superseded), None)
    if captured is None:
        return {}
    if content["kind"] != captured.kind:
        return {CAPTURED: captured.id}
    anchors = [*content.get("anchors", ()), *captured.fields.get("anchors", ())]
    return {CAPTURED: captured.id, FIELD: captured.fields.get(FIELD), "anchors": anchors}
