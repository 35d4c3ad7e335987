"""Writing a journal entry. Agents do it often, so this module imports little."""

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.model.record import Json, OutcomeRecord, Record
from agentgit.service.caller import Caller
from agentgit.writing.journal import write_journal

__all__ = ["journal"]


def journal(caller: Caller, entry: Json, dry_run: bool = False, publish: bool = True) -> Record:
    """Store an entry, given as the JSON that `git agent journal` reads.

    A final outcome closes the session. That publishes, if `publish` and the settings allow.
    """
    workspace = caller.open_workspace()
    if entry.get("final") and not dry_run:
        settle_pending_edits(workspace)  # so that they belong to the run that this closes
    record = write_journal(workspace, entry, dry_run)
    if publish and not dry_run and isinstance(record, OutcomeRecord) and record.final:
        # Imported late: publishing loads most of the store, and few entries close a session.
        from agentgit.store.remote_sync import publish_quietly

        publish_quietly(workspace)
    return record
