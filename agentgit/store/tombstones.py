"""What the tombstones on the journals' refs say, read without the index."""

from collections.abc import Iterable, Iterator

from agentgit.git.repo import Repo
from agentgit.git.tree_walk import TreeFile, TreeWalk
from agentgit.model.encoding import MAX_RECORD_BYTES, MalformedRecordError, decode, journal_path
from agentgit.model.ids import BlobId, CommitId, RecordId
from agentgit.model.record import Record, TombstoneRecord
from agentgit.store.refs import JOURNALS, RecordRefs, record_refs
from agentgit.store.snapshot import Snapshot
from agentgit.workspace.workspace import Workspace

TOMBSTONE_FOLDER = "tombstones"


class Tombstones:
    """The tombstones of some commits of the journals, taken together."""

    def __init__(self, repo: Repo, journal_tips: Iterable[CommitId | None]) -> None:
        self.forgotten: set[RecordId] = set()
        self.purged: set[RecordId] = set()  # those of the forgotten whose bytes must go too
        self.blobs: set[BlobId] = set()  # of the purged records
        self.bodies: set[str] = set()  # the `content_sha256` of each purged debrief
        for tombstone in _read_tombstones(repo, journal_tips):
            self.forgotten.update(tombstone.forgets)
            if tombstone.is_purge:
                self.purged.update(tombstone.forgets)
                self.blobs.update(tombstone.purged_blobs)
                self.bodies.update(tombstone.purged_bodies)

    def is_purged(self, record: Record) -> bool:
        """Whether a merge must leave `record` out. Nothing removes a tombstone."""
        return record.id in self.purged and not isinstance(record, TombstoneRecord)


def known_tombstones(workspace: Workspace, refs: RecordRefs | None = None) -> Tombstones:
    """Those written here and those fetched, whether or not they are merged yet."""
    if refs is None:
        refs = record_refs(workspace.repo)
    return Tombstones(workspace.repo, refs.tips(JOURNALS))


def _read_tombstones(repo: Repo, tips: Iterable[CommitId | None]) -> Iterator[TombstoneRecord]:
    files = _tombstone_files(repo, {tree for tip in tips for tree in Snapshot(repo, tip).trees})
    if not files:
        return
    contents = repo.reader.each([blob for _, blob in files], "blob", MAX_RECORD_BYTES)
    for (path, _), data in zip(files, contents, strict=True):
        try:
            record = decode(data or b"")
        except MalformedRecordError:
            continue
        if isinstance(record, TombstoneRecord) and path == journal_path(record):
            yield record


def _tombstone_files(repo: Repo, commits: set[CommitId]) -> list[TreeFile]:
    """Every push comes here, so one question passes over all the trees that have no tombstone."""
    if not commits:
        return []
    places = [f"{commit}:{TOMBSTONE_FOLDER}" for commit in commits]
    found = {oid for oid in repo.reader.ids(places) if oid}
    folders = found.intersection(repo.reader.ids([f"{oid}^{{tree}}" for oid in found]))
    files = set()
    for folder in folders:
        files |= {
            (f"{TOMBSTONE_FOLDER}/{path}", blob) for path, blob in TreeWalk(repo).files(folder)
        }
    return list(files)
