"""Opens the records that may leave this machine in an export, a digest or a report."""

from agentgit.index.filtered import FilteredIndex
from agentgit.index.index import Index
from agentgit.index.learnt_queries import derived_ids
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.store.publish_plan import held_records


def open_outgoing_index(
    caller: Caller, with_held: bool, dry_run: bool = False, with_learnt: bool = True
) -> Index:
    """For the service alone: an index without the held records, unless `with_held`."""
    index = open_index(caller, dry_run)
    workspace = index.workspace
    hidden = set() if with_held else {record.id for record in held_records(workspace)}
    if hidden:
        workspace.warn(f"left out {len(hidden)} held record(s); pass --held to include them")
    if not with_learnt:
        hidden.update(derived_ids(index))
    return FilteredIndex(workspace, hidden) if hidden else index
