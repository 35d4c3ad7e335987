"""A captured dead end is held from before it is stored until a later record confirms it."""

from collections.abc import Sequence

from agentgit.model.captured import CAPTURED
from agentgit.model.encoding import encode, journal_path
from agentgit.model.record import Json, Record
from agentgit.store.durable_write import write_files
from agentgit.store.entries import store_entries
from agentgit.store.holds import Hold, add_hold, remove_hold
from agentgit.store.refs import JOURNALS
from agentgit.workspace.workspace import Workspace


def store_held(workspace: Workspace, contents: Sequence[Json]) -> list[Record]:
    """They stay out of the session's chain, so that no published record names one as `prev`."""
    workspace.require_writable()
    records = store_entries(workspace, contents, dry_run=True)
    with workspace.store_lock:
        for record in records:
            add_hold(workspace, Hold("record", record.id))
        files = {journal_path(record): encode(record.fields) for record in records}
        write_files(workspace, JOURNALS, files, "Add an agent record: dead_end")
    return records


def release_confirmed(workspace: Workspace, stored: Sequence[Record]) -> None:
    """Lifts the hold on each captured dead end that one of these new records confirms."""
    for record in stored:
        if confirmed := record.field_text(CAPTURED):
            remove_hold(workspace, Hold("record", confirmed))
