"""Stores imported records in batches, leaving out those that are here or were forgotten."""

from collections.abc import Sequence

from agentgit.formats.sanitize_imports import IncomingRecord
from agentgit.index.import_queries import forgotten_ids, imported_records, stored_among
from agentgit.index.index import Index
from agentgit.model.ids import RecordId
from agentgit.store.append import append, purged_paths
from agentgit.store.holds import Hold, add_hold
from agentgit.store.refs import DEBRIEFS, LOCAL, STREAMS
from agentgit.store.snapshot import Snapshot

# The reasons to leave a record out.
PRESENT = "it is already here"
FORGOTTEN = "it was forgotten"
COLLIDES = "its path holds another debrief; store its body with `git agent debrief --supersedes`"


class ImportWriter:
    """In a dry run it gives the same answers, and stores nothing."""

    def __init__(self, index: Index, dry_run: bool) -> None:
        self._index = index
        self._workspace = index.workspace
        self._dry_run = dry_run
        # These two also gain what this import stores, which the index has not seen.
        self._present: set[RecordId] = set()
        self._debrief_paths: set[str] = set()
        self._forgotten = forgotten_ids(index)

    def imported_before(self, format_name: str) -> dict[str, str]:
        """Returns the key of each item that was imported before, with the reason to skip it.

        Ids alone would not do: another clone may mask more, or have more commits to anchor in.
        """
        reasons: dict[str, str] = {}
        for key, record_id in imported_records(self._index, format_name):
            if record_id in self._forgotten:
                reasons.setdefault(key, FORGOTTEN)
            else:
                reasons[key] = PRESENT
        return reasons

    def store(self, records: Sequence[IncomingRecord]) -> list[str | None]:
        """Returns, for each record, why it was left out, or None if it is stored and read back."""
        if self._dry_run:
            return self._reasons_to_skip(records)
        with self._workspace.store_lock:
            reasons = self._reasons_to_skip(records)
            new = [record for record, reason in zip(records, reasons, strict=True) if not reason]
            for session in dict.fromkeys(filter(None, (record.held_session for record in new))):
                add_hold(self._workspace, Hold("session", session))
            purged = self._append(new)
        for position, record in enumerate(records):
            if record.path in purged:
                reasons[position] = FORGOTTEN
        return reasons

    def _append(self, records: Sequence[IncomingRecord]) -> set[str]:
        """Returns the paths that were barred by a tombstone that came while the import ran."""
        purged: set[str] = set()
        for stream in STREAMS:
            files = {record.path: record.data for record in records if record.stream == stream}
            if files:
                noun = "record" if len(files) == 1 else "records"
                message = f"Import {len(files)} agent {noun}"
                purged.update(append(self._workspace, stream, files, message))
        return purged

    def _reasons_to_skip(self, records: Sequence[IncomingRecord]) -> list[str | None]:
        ids = {record.id for record in records} | {record.unmasked_id for record in records}
        self._present |= stored_among(self._index, ids)
        if debriefs := [record for record in records if record.stream == DEBRIEFS]:
            self._look_up_debriefs(debriefs)
        return [self._admit(record) for record in records]

    def _look_up_debriefs(self, debriefs: list[IncomingRecord]) -> None:
        repo = self._workspace.repo
        snapshot = Snapshot(repo, repo.resolve(LOCAL + DEBRIEFS))
        self._debrief_paths.update(snapshot.blobs_at([debrief.path for debrief in debriefs]))
        # A purged body stays barred when it comes back with other times, and so another id.
        contents: dict[str, bytes] = {debrief.id: debrief.data for debrief in debriefs}
        self._forgotten.update(map(RecordId, purged_paths(self._workspace, DEBRIEFS, contents)))

    def _admit(self, record: IncomingRecord) -> str | None:
        """Returns why the record must be left out, or else counts it as present from now on."""
        ids = (record.id, record.unmasked_id)
        if not self._forgotten.isdisjoint(ids):
            return FORGOTTEN
        if not self._present.isdisjoint(ids):
            return PRESENT
        if record.stream == DEBRIEFS:
            if record.path in self._debrief_paths:
                return COLLIDES
            self._debrief_paths.add(record.path)
        self._present.add(record.id)
        return None
