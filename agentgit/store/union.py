"""Joining two sets of records. Nothing that either holds is replaced."""

from collections.abc import Iterator
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.git.write_commits import sign_commit, write_commit
from agentgit.model.debrief import conflict_path
from agentgit.model.ids import BlobId, CommitId, RecordId
from agentgit.model.record import DebriefRecord, Record
from agentgit.store.manifest import MANIFEST, MAX_SEALED, SEAL_AT, Manifest
from agentgit.store.record_files import read_files
from agentgit.store.refs import DEBRIEFS
from agentgit.store.snapshot import Snapshot
from agentgit.store.tombstones import Tombstones
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import identity


class Addition(NamedTuple):
    """A sound record that one side lacks, and the path that it takes there."""

    path: str
    blob: BlobId
    id: RecordId
    kind: str
    summary: str
    displaced: bool  # a debrief whose own path was taken


class SoundFile(NamedTuple):
    """A file on a ref that holds a record."""

    path: str
    blob: BlobId
    record: Record


def records_beyond(stream: str, source: Snapshot, target: Snapshot) -> Iterator[SoundFile]:
    """Each sound file of `source` that `target` lacks."""
    for files in source.batches_beyond(target):
        for path, blob, record in read_files(source.repo, stream, files):
            if isinstance(record, Record):
                yield SoundFile(path, blob, record)


def additions(
    stream: str, source: Snapshot, target: Snapshot, tombstones: Tombstones
) -> list[Addition]:
    """The records of `source` that `target` lacks. Malformed and purged ones are left behind."""
    found: dict[RecordId, Addition] = {}
    for path, blob, record in records_beyond(stream, source, target):
        if tombstones.is_purged(record):
            continue
        own_path = record.path if stream == DEBRIEFS and isinstance(record, DebriefRecord) else path
        displaced = own_path != path
        found[record.id] = Addition(
            own_path, blob, record.id, record.kind, record.summary, displaced
        )
    if stream == DEBRIEFS and found:
        return _place_debriefs(list(found.values()), target)
    return list(found.values())


def _place_debriefs(debriefs: list[Addition], target: Snapshot) -> list[Addition]:
    """Give each debrief its own path in `target`, or its conflict path if that is taken."""
    conflict_paths = {debrief.id: conflict_path(debrief.path, debrief.id) for debrief in debriefs}
    taken = target.blobs_at([*(debrief.path for debrief in debriefs), *conflict_paths.values()])
    placed = []
    for debrief in sorted(debriefs, key=lambda debrief: debrief.displaced):
        if debrief.blob in (taken.get(debrief.path), taken.get(conflict_paths[debrief.id])):
            continue
        displaced = debrief.path in taken
        path = conflict_paths[debrief.id] if displaced else debrief.path
        taken[path] = debrief.blob
        placed.append(debrief._replace(path=path, displaced=displaced))
    return placed


def warn_of_conflicts(workspace: Workspace, added: list[Addition]) -> None:
    """Tell the user of each debrief of theirs that had to go to a conflict path."""
    for addition in added:
        if addition.displaced:
            workspace.warn(
                "another debrief was published under the same identity first; "
                f"yours is kept at {addition.path}"
            )


def commit_for_this_clone(base: Snapshot, added: list[Addition]) -> CommitId:
    """A commit on `base` that also holds `added`, or `base` itself if there is nothing to add."""
    if not added:
        assert base.commit is not None
        return base.commit
    manifest = _counting(base.manifest, added)
    return _commit(base.repo, base.commit, sorted(added), manifest)


def commit_for_publishing(
    base: Snapshot, added: list[Addition], signer_time_limit: float | None
) -> CommitId:
    """Commits on `base` that add `added`. Returns the last.

    A full tree is sealed, a damaged manifest is mended, and commits are signed if the user's are.
    """
    repo = base.repo
    manifest = base.manifest
    parent = base.commit
    waiting = sorted(added)
    while True:
        can_seal = len(manifest.sealed) < MAX_SEALED
        seals = False
        if can_seal and parent is not None and manifest.count >= SEAL_AT:
            manifest = manifest.replace(sealed=[*manifest.sealed, parent], count=0)
            seals = True
        room = SEAL_AT - manifest.count if can_seal else len(waiting)
        batch = waiting[:room]
        waiting = waiting[room:]
        manifest = _counting(manifest, batch)
        unsigned = _commit(repo, parent, batch, manifest, from_empty_tree=seals)
        parent = sign_commit(repo, unsigned, parent, _message(batch), signer_time_limit)
        if not waiting:
            return parent


def _counting(manifest: Manifest, batch: list[Addition]) -> Manifest:
    return manifest.replace(count=min(manifest.count + len(batch), SEAL_AT))


def _commit(
    repo: Repo,
    parent: CommitId | None,
    batch: list[Addition],
    manifest: Manifest,
    from_empty_tree: bool = False,
) -> CommitId:
    files: dict[str, bytes | BlobId] = {addition.path: addition.blob for addition in batch}
    files[MANIFEST] = manifest.encode()
    committer = identity(repo, "committer")
    return write_commit(repo, parent, files, _message(batch), committer, from_empty_tree)


def _message(batch: list[Addition]) -> str:
    if not batch:
        return "Mend the manifest of the agent records"
    return "Add 1 agent record" if len(batch) == 1 else f"Add {len(batch)} agent records"
