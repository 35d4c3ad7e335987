"""Storing a session's debrief."""

from collections.abc import Sequence

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.service.caller import Caller
from agentgit.store.auto_publish import publish_quietly
from agentgit.store.publish_failure import warn_if_refused
from agentgit.writing.debrief import DEFAULT_HEADER, DebriefHeader, StoredDebrief, write_debrief

__all__ = ["DebriefHeader", "StoredDebrief", "debrief"]


def debrief(
    caller: Caller,
    body: bytes,
    header: DebriefHeader = DEFAULT_HEADER,
    supersedes: Sequence[str] = (),
    dry_run: bool = False,
    publish: bool = True,
) -> StoredDebrief:
    """Store `body`, close the session, and publish if `publish` and the settings allow."""
    workspace = caller.open_workspace()
    if not dry_run:
        settle_pending_edits(workspace)  # so that they belong to the run that this closes
    stored = write_debrief(workspace, body, header, supersedes, dry_run)
    if publish and not dry_run:
        publish_quietly(workspace)
    elif not dry_run:
        warn_if_refused(workspace)
    return stored
