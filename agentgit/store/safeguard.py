"""Notices that something has moved or broken the records' refs, at the cost of two small reads."""

from agentgit.errors import AgentGitError
from agentgit.store.backup import Backup
from agentgit.store.refs import STREAMS, RecordRefs, record_refs
from agentgit.workspace.workspace import Workspace


def safeguard(
    workspace: Workspace, refs: RecordRefs | None = None, just_published: bool = False
) -> RecordRefs:
    """Restore erased records, and bring the backup up to date. Returns the refs as they then stand.

    Give the `refs` if they are at hand. A failure is a warning, and the next call tries again.
    """
    if refs is None:
        refs = record_refs(workspace.repo)
    try:
        is_backed_up = all(Backup(workspace, each).matches(refs.local(each)) for each in STREAMS)
        is_settled = is_backed_up and not refs.any_broken and not just_published
        if is_settled or workspace.read_only:
            return refs
        # Imported late: it loads most of the store, and a query seldom needs it.
        from agentgit.store.recovery import recover

        return recover(workspace)
    except (AgentGitError, OSError) as error:
        workspace.warn(f"could not check unpublished records against their backup: {error}")
        return record_refs(workspace.repo)


def rebuild_after_failure(workspace: Workspace) -> bool:
    """Mend local refs that have lost objects. True if any had, so that a retry may succeed."""
    # Imported late: as above.
    from agentgit.store.recovery import rebuild_incomplete_refs

    try:
        return rebuild_incomplete_refs(workspace)
    except (AgentGitError, OSError):  # the first failure says more
        return False
