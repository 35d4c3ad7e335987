"""What happens before every question: edits are credited, and new records and commits are read."""

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.index.index import Index
from agentgit.lessons.keep_learning import catch_up
from agentgit.service.caller import Caller
from agentgit.store.merge_fetched import never_fetched
from agentgit.store.outbox_intake import take_in_outbox
from agentgit.workspace.workspace import Workspace


def open_index(caller: Caller, dry_run: bool = False) -> Index:
    """The records as they are now. A dry run credits no edits, since that would be a write."""
    return index_of(caller, caller.open_workspace(), dry_run)


def index_of(caller: Caller, workspace: Workspace, dry_run: bool = False) -> Index:
    """As `open_index`, for a call that has opened its workspace already."""

    def show_progress(done: int, total: int) -> None:
        if caller.progress:
            caller.progress(done, total, "Indexing records")

    if not dry_run:
        settle_pending_edits(workspace)
        take_in_outbox(workspace, workspace.remote)
    index = Index(workspace, show_progress)
    if never_fetched(workspace, index.refs):
        workspace.warn("this clone has never fetched records; run `git agent init`")
    if not catch_up(index, caller.progress):
        workspace.warn("not all of history has been learnt from yet; `git agent learn` does that")
    return index
