"""Writing journal entries. Agents do it often, so this module imports little."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.model.record import Json, OutcomeRecord, PlanRecord, Record
from agentgit.service.caller import Caller
from agentgit.writing.journal import takes_default_anchors, write_entries

__all__ = ["Written", "journal"]


class Written(NamedTuple):
    records: list[Record]
    chosen_places: list[list[str]]  # for each record that was anchored by default: `PATH:LINE`
    plan_warning: str  # a few lines, if a plan among them is like a dead end

    def receipts(self) -> list[Json]:
        """Each record's id, with the places that its writer did not choose."""
        return [
            {"id": record.id, "at": places} if places else {"id": record.id}
            for record, places in zip(self.records, self.chosen_places, strict=True)
        ]


def journal(
    caller: Caller, entries: Sequence[Json], dry_run: bool = False, publish: bool = True
) -> Written:
    """Store all the entries, or none. Each is given as the JSON that `git agent journal` reads.

    A final outcome closes the session. That publishes, if `publish` and the settings allow.
    """
    workspace = caller.open_workspace()
    if any(entry.get("final") for entry in entries) and not dry_run:
        settle_pending_edits(workspace)  # so that they belong to the run that this closes
    records = write_entries(workspace, entries, dry_run)
    chosen_places = [
        _starts_of_anchors(record) if takes_default_anchors(entry, record.kind) else []
        for entry, record in zip(entries, records, strict=True)
    ]
    warning = ""
    plans: list[Record] = [record for record in records if isinstance(record, PlanRecord)]
    if plans and not dry_run:
        # Imported late: only a plan needs the index, and SQLite is slow to load.
        from agentgit.service.plan_warning import plan_warning

        warning = plan_warning(workspace, plans)
    last = records[-1]
    if publish and not dry_run and isinstance(last, OutcomeRecord) and last.final:
        # Imported late: publishing loads most of the store, and few entries close a session.
        from agentgit.store.auto_publish import publish_quietly

        publish_quietly(workspace)
    return Written(records, chosen_places, warning)


def _starts_of_anchors(record: Record) -> list[str]:
    anchors = record.fields.get("anchors", ())
    return [f"{anchor['path']}:{anchor.get('start', 1)}" for anchor in anchors]
