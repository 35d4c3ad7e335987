"""Joining two sets of records. Nothing that either holds is replaced."""

from __future__ import annotations

import re
from collections import namedtuple

from agentgit.git.cat_file import reader
from agentgit.git.objects import read_blobs
from agentgit.git.write_commits import sign_commit, write_commit
from agentgit.model.encoding import (
    FORMAT_VERSION,
    MAX_RECORD_BYTES,
    MalformedRecordError,
    decode,
    journal_path,
)
from agentgit.model.record import Record
from agentgit.store.manifest import MANIFEST, MAX_SEALED, SEAL_AT, encode_manifest
from agentgit.store.refs import DEBRIEFS
from agentgit.workspace.writer import identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import NamedTuple

    from agentgit.git.repo import Repo
    from agentgit.store.snapshot import Snapshot
    from agentgit.store.tombstones import Tombstones
    from agentgit.workspace.workspace import Workspace

    class Addition(NamedTuple):
        """A sound record that one side lacks, and the path that it takes there."""

        path: str
        blob: str
        id: str
        kind: str
        summary: str
        displaced: bool  # a debrief whose own path was taken

else:  # `typing` would add a tenth to every `git push`
    Addition = namedtuple("Addition", "path blob id kind summary displaced")

MAX_FILE_BYTES = 5 * MAX_RECORD_BYTES
_FEW = 200  # so few are not worth a new process


def read_record(stream: str, path: str, data: bytes | None) -> Record:
    """Parse a file from a ref, and check that it lies where its content says."""
    if data is None:
        raise MalformedRecordError("it is missing, too large, or a folder past the limits")
    if stream == DEBRIEFS:
        from agentgit.model.debrief import conflict_path, debrief_record

        record = debrief_record(data)
        placed = path in (
            record.field_text("path"),
            conflict_path(record.field_text("path"), record.id),
        )
    else:
        record = decode(data)
        placed = path == journal_path(record) or _is_of_a_later_layout(record, path)
    if not placed:
        raise MalformedRecordError("its name does not match its content")
    return record


def _is_of_a_later_layout(record: Record, path: str) -> bool:
    """Its folders must be plain: we carry the path on, and a server may refuse an odd one."""
    later = record.fields["v"] > FORMAT_VERSION and record.kind != "tombstone"
    return later and bool(re.fullmatch(rf"([a-z0-9_-]{{1,64}}/)*{record.id}\.json", path))


def read_contents(repo: Repo, blobs: Sequence[str]) -> Iterator[bytes | None]:
    """The bytes of files from a ref; None for one that is missing or too large."""
    if not 0 < len(blobs) <= _FEW:
        return read_blobs(repo, blobs, MAX_FILE_BYTES)
    return reader(repo).each(blobs, "blob", MAX_FILE_BYTES)


def read_files(
    repo: Repo, stream: str, files: Sequence[tuple[str, str]]
) -> Iterator[tuple[str, str, Record | MalformedRecordError]]:
    """Each file's path and blob id, with its record or the reason that it is none."""
    contents = read_contents(repo, [blob for _, blob in files])
    for (path, blob), data in zip(files, contents, strict=True):
        try:
            yield path, blob, read_record(stream, path, data)
        except MalformedRecordError as problem:
            yield path, blob, problem


def records_beyond(
    stream: str, source: Snapshot, target: Snapshot
) -> Iterator[tuple[str, str, Record]]:
    """The path, blob id and record of each sound file of `source` that `target` lacks."""
    for files in source.batches_beyond(target):
        for path, blob, record in read_files(source.repo, stream, files):
            if isinstance(record, Record):
                yield path, blob, record


def additions(
    stream: str, source: Snapshot, target: Snapshot, tombstones: Tombstones
) -> list[Addition]:
    """The records of `source` that `target` lacks. Rubbish and purged records are left behind."""
    found: dict[str, Addition] = {}
    for path, blob, record in records_beyond(stream, source, target):
        if not tombstones.bars(record):
            home = record.field_text("path") if stream == DEBRIEFS else path
            found[record.id] = Addition(
                home, blob, record.id, record.kind, record.summary, home != path
            )
    if stream == DEBRIEFS and found:
        return _place_debriefs(list(found.values()), target)
    return list(found.values())


def _place_debriefs(debriefs: list[Addition], target: Snapshot) -> list[Addition]:
    from agentgit.model.debrief import conflict_path

    asides = {debrief.id: conflict_path(debrief.path, debrief.id) for debrief in debriefs}
    taken = target.blobs_at([*(debrief.path for debrief in debriefs), *asides.values()])
    placed = []
    for debrief in sorted(debriefs, key=lambda debrief: debrief.displaced):
        if debrief.blob not in (taken.get(debrief.path), taken.get(asides[debrief.id])):
            displaced = debrief.path in taken
            path = asides[debrief.id] if displaced else debrief.path
            taken[path] = debrief.blob
            placed.append(debrief._replace(path=path, displaced=displaced))
    return placed


def extend(
    workspace: Workspace,
    base: Snapshot,
    added: list[Addition],
    publishing: bool,
    time_limit: float | None = None,
) -> str:
    """A commit on `base` that also holds `added`.

    For `publishing`, no tree grows past its bound, a damaged manifest is mended, and commits are
    signed if the user's are; `time_limit` is for the signer.
    """
    repo = workspace.repo
    manifest, tip = dict(base.manifest), base.commit
    waiting, mend = sorted(added), publishing and base.damaged
    while waiting or mend:
        count, sealable = manifest.get("count", 0), len(manifest["sealed"]) < MAX_SEALED
        full = publishing and sealable and tip is not None and count >= SEAL_AT
        if full:
            manifest["sealed"], count = [*manifest["sealed"], tip], 0
        room = SEAL_AT - count if publishing and sealable else len(waiting)
        batch, waiting, mend = waiting[:room], waiting[room:], False
        manifest["count"] = min(count + len(batch), SEAL_AT)
        files: dict[str, bytes | str] = {addition.path: addition.blob for addition in batch}
        files[MANIFEST] = encode_manifest(manifest)
        message = f"Add {len(batch)} agent record{'s' * (len(batch) != 1)}"
        message = message if batch else "Mend the manifest of the agent records"
        parent, committer = tip, identity(repo, "committer")
        tip = write_commit(repo, parent, files, message, committer, full)
        if publishing:
            tip = sign_commit(repo, tip, parent, message, time_limit)
    assert tip is not None
    return tip
