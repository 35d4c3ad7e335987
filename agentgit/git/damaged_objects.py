"""Finding loose objects that a disk has damaged. Git reads them without checking."""

import hashlib
import os
import zlib
from collections.abc import Collection

from agentgit.git.erase_objects import loose_path
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, is_hash

_CHUNK = 1 << 20


def damaged_loose_objects(repo: Repo, tips: Collection[CommitId]) -> set[str]:
    """The loose objects in the history of `tips` that do not hash to their names."""
    if not tips:
        return set()
    options = ("--objects", "--no-object-names", "--missing=allow-any")
    done = repo.git("rev-list", *options, *tips, "--", check=False)
    words = done.text.split()
    if done.code:  # git stops at an object that it cannot read at all, and names it
        words += done.err.decode(errors="replace").split()
    loose = [oid for oid in words if is_hash(oid) and os.path.exists(loose_path(repo, oid))]
    return {oid for oid in loose if not _matches_its_name(repo, oid)}


def _matches_its_name(repo: Repo, oid: str) -> bool:
    digest = hashlib.new("sha1" if len(oid) == 40 else "sha256")
    inflater = zlib.decompressobj()
    try:
        with open(loose_path(repo, oid), "rb") as file:
            while chunk := inflater.unconsumed_tail or file.read(_CHUNK):
                digest.update(inflater.decompress(chunk, _CHUNK))
        digest.update(inflater.flush())
    except zlib.error:
        return False
    return digest.hexdigest() == oid
