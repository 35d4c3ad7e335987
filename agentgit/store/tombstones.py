"""What the tombstones on a ref say, read without the index."""

from __future__ import annotations

from agentgit.git.cat_file import reader
from agentgit.git.tree_walk import Walk
from agentgit.model.encoding import MAX_RECORD_BYTES, MalformedRecordError, decode, journal_path
from agentgit.model.ids import is_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgit.model.record import Record
    from agentgit.store.snapshot import Snapshot

FOLDER = "tombstones"


class Tombstones:
    """The ids that are `forgotten`, and those of them that are `purged` too.

    `blobs` and `bodies` name purged content: by git's id, and by a debrief's `content_sha256`.
    """

    def __init__(self, *journals: Snapshot) -> None:
        self.forgotten: set[str] = set()
        self.purged: set[str] = set()
        self.blobs: set[str] = set()
        self.bodies: set[str] = set()
        if not journals:
            return
        files = _files(journals)
        found = reader(journals[0].repo).each([blob for _, blob in files], "blob", MAX_RECORD_BYTES)
        for (path, _), data in zip(files, found, strict=True):
            try:
                record = decode(data or b"")
            except MalformedRecordError:
                continue
            if path == journal_path(record):
                self._add(record)

    def _add(self, tombstone: Record) -> None:
        targets = tombstone.links.get("forgets", [])
        self.forgotten.update(targets)
        if isinstance(purge := tombstone.fields.get("purge"), dict):
            self.purged.update(targets)
            self.blobs.update(_hashes(purge.get("blobs")))
            self.bodies.update(_hashes(purge.get("bodies")))

    def bars(self, record: Record) -> bool:
        """Whether a union must leave `record` out. Nothing removes a tombstone."""
        return record.id in self.purged and record.kind != "tombstone"


def _files(journals: Sequence[Snapshot]) -> list[tuple[str, str]]:
    """Every push comes here, so one question passes over all the trees that have no tombstone."""
    repo = journals[0].repo
    places = list({f"{tree}:{FOLDER}" for snapshot in journals for tree in snapshot.trees})
    found = {oid for oid in reader(repo).ids(places) if oid}
    folders = found.intersection(reader(repo).ids([f"{oid}^{{tree}}" for oid in found]))
    files = (file for folder in folders for file in Walk(repo).files(folder))
    return list({(f"{FOLDER}/{path}", blob) for path, blob in files})


def _hashes(value: object) -> list[str]:
    return list(filter(is_hash, value)) if isinstance(value, list) else []
