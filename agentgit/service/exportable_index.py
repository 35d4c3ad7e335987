"""Opens the records that may leave this machine in an export, a digest or a report."""

from agentgit.index.filtered import FilteredIndex
from agentgit.index.index import Index
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.store.publish_plan import held_records


def open_outgoing_index(caller: Caller, with_held: bool, dry_run: bool = False) -> Index:
    """For the service alone: an index without the held records, unless `with_held`."""
    index = open_index(caller, dry_run)
    if with_held:
        return index
    workspace = index.workspace
    held = {record.id for record in held_records(workspace)}
    if not held:
        return index
    workspace.warn(f"left out {len(held)} held record(s); pass --held to include them")
    return FilteredIndex(workspace, held)
