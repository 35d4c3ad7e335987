"""The fields by which a new journal entry points at code."""

from collections.abc import Sequence

from agentgit.anchors.create import anchor_at
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace


def place_fields(workspace: Workspace, kind: str, places: Sequence[str], dry_run: bool) -> Json:
    """An anchor for each `PATH[:A[-B]]`, and for a dead end the fingerprints of that code."""
    distinct = list(dict.fromkeys(places))
    anchors = [anchor_at(workspace, place) for place in distinct]
    if kind != "dead_end":
        return {"anchors": anchors}
    # Imported late: a write has little time, and no other kind needs it.
    from agentgit.lessons.place_fingerprints import fingerprint_places

    fingerprints = fingerprint_places(workspace, distinct, anchors, dry_run)
    return {"anchors": anchors, "fingerprints": fingerprints}
