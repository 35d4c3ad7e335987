"""Erasing the full fingerprint sets of purged dead ends, and keeping those of the others."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress

from agentgit.git.repo import Repo
from agentgit.model.encoding import MalformedRecordError, decode
from agentgit.model.fingerprint import FIELD, full_set_name, read_fingerprints
from agentgit.model.ids import BlobId
from agentgit.store.record_files import read_contents
from agentgit.store.refs import JOURNALS, record_refs
from agentgit.store.snapshot import Snapshot
from agentgit.system.files import remove_tree
from agentgit.workspace.workspace import FINGERPRINTS_FOLDER, Workspace


def purge_fingerprints(workspace: Workspace, purged: Collection[BlobId]) -> None:
    """Keep only the sets of stored records. Call it while the `purged` blobs can still be read.

    A set that a purged record shares with another goes too. So do those that no stored record
    names: of an attempt in progress, or of a revert, which learning makes again.
    """
    folder = workspace.shared_file(FINGERPRINTS_FOLDER)
    if not os.path.isdir(folder):
        return
    repo = workspace.repo
    journals = Snapshot(repo, record_refs(repo).local(JOURNALS))
    kept: set[str] = set()
    for files in journals.batches_beyond(Snapshot(repo, None)):
        kept |= _sets_named_by(repo, [blob for _, blob in files])
    kept -= _sets_named_by(repo, list(purged))
    for name in set(os.listdir(folder)) - kept:
        remove_tree(os.path.join(folder, name))


def _sets_named_by(repo: Repo, blobs: Sequence[BlobId]) -> set[str]:
    names = set()
    for data in read_contents(repo, blobs):
        if data and FIELD.encode() in data:  # most records need not be parsed
            with suppress(MalformedRecordError):
                names.add(full_set_name(read_fingerprints(decode(data).fields.get(FIELD))))
    return names
