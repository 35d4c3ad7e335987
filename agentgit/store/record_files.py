"""Reading the files on a ref as records, and telling the sound ones from the rest."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentgit.git.objects import FEW_OBJECTS, read_blobs
from agentgit.git.repo import Repo
from agentgit.git.tree_walk import TreeFile
from agentgit.model.debrief import conflict_path, debrief_record
from agentgit.model.encoding import (
    FORMAT_VERSION,
    MAX_RECORD_BYTES,
    MalformedRecordError,
    decode,
    journal_path,
)
from agentgit.model.ids import BlobId
from agentgit.model.record import Record, TombstoneRecord
from agentgit.store.refs import DEBRIEFS

MAX_FILE_BYTES = 5 * MAX_RECORD_BYTES


class RecordFile(NamedTuple):
    """A file on a ref, with its record or the reason that it is none."""

    path: str
    blob: BlobId
    record: Record | MalformedRecordError


class Incoming(NamedTuple):
    """A sound record from elsewhere. `record.foreign` says from where."""

    stream: str
    path: str  # where it belongs on the stream's ref
    data: bytes
    record: Record


def read_files(repo: Repo, stream: str, files: Sequence[TreeFile]) -> Iterator[RecordFile]:
    """Read and parse each file."""
    contents = read_contents(repo, [blob for _, blob in files])
    for (path, blob), data in zip(files, contents, strict=True):
        try:
            yield RecordFile(path, blob, read_record(stream, path, data))
        except MalformedRecordError as problem:
            yield RecordFile(path, blob, problem)


def read_contents(repo: Repo, blobs: Sequence[str]) -> Iterator[bytes | None]:
    """The bytes of files from a ref; None for one that is missing or too large."""
    if 0 < len(blobs) <= FEW_OBJECTS:
        return repo.reader.each(blobs, "blob", MAX_FILE_BYTES)
    return read_blobs(repo, blobs, MAX_FILE_BYTES)


def read_record(stream: str, path: str, data: bytes | None) -> Record:
    """Parse a file from a ref, and check that it lies where its content says."""
    if data is None:
        raise MalformedRecordError("it is missing, too large, or a folder past the limits")
    if stream == DEBRIEFS:
        debrief = debrief_record(data)
        if path in (debrief.path, conflict_path(debrief.path, debrief.id)):
            return debrief
    else:
        entry = decode(data)
        if path == journal_path(entry) or _fits_a_later_layout(entry, path):
            return entry
    raise MalformedRecordError("its name does not match its content")


def _fits_a_later_layout(entry: Record, path: str) -> bool:
    """Its folders must be plain: we carry the path on, and a server may refuse an odd one."""
    if entry.fields["v"] <= FORMAT_VERSION or isinstance(entry, TombstoneRecord):
        return False
    return bool(re.fullmatch(rf"([a-z0-9_-]{{1,64}}/)*{entry.id}\.json", path))
