"""Deleting chosen blobs from the object database.

`git gc --prune=now` would do it, but would take the user's dropped stashes and commits too.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from glob import glob

from agentgit.git.command import DURABLE, GitError
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId
from agentgit.system.files import remove

_PACK_MARKERS = (".promisor", ".keep")
_MAX_PASSES = 5  # a packer at work may copy a blob while we delete it


def blobs_in_history(repo: Repo, blobs: Collection[BlobId], *revisions: str) -> dict[BlobId, str]:
    """Those of `blobs` that the history of `revisions` holds, each with one path that it has."""
    if not blobs:
        return {}
    wanted = {blob.encode() for blob in blobs}
    found = {}
    walk = repo.start("rev-list", "--objects", "--missing=allow-any", *revisions, "--")
    for row in walk.rows(b"\n"):
        oid, _, path = row.partition(b" ")
        if oid in wanted:
            found[BlobId(oid.decode())] = os.fsdecode(path)
    if (done := walk.result()).code:
        raise GitError(f"git could not walk the history: {done.complaint}; run `git fsck`")
    return found


def blobs_in_use(repo: Repo, blobs: Collection[BlobId]) -> dict[BlobId, str]:
    """Those of `blobs` that any ref, reflog or staging area holds, each with one path."""
    return blobs_in_history(repo, blobs, "--all", "--reflog", "--indexed-objects")


def expire_reflog(repo: Repo, ref: str) -> None:
    """Empty a ref's reflog, if it has one."""
    repo.git("reflog", "expire", "--expire=all", ref, check=False)


def borrows_objects(repo: Repo) -> bool:
    """Whether git also reads objects from another repository."""
    return os.path.exists(os.path.join(repo.common_dir, "objects", "info", "alternates"))


def stored_here(repo: Repo, blobs: Collection[BlobId]) -> set[BlobId]:
    """Those of `blobs` that are on this disk. Asking git would make a partial clone fetch them."""
    loose = {blob for blob in blobs if os.path.exists(loose_path(repo, blob))}
    return loose.union(*_packs_holding(repo, blobs).values())


def erase(repo: Repo, blobs: Collection[BlobId]) -> None:
    """Delete `blobs`, which nothing may reach, and keep every other object."""
    repo.close_reader()
    for _ in range(_MAX_PASSES):
        for pack, unwanted in _packs_holding(repo, blobs).items():
            _repack_without(repo, pack, unwanted)
        for blob in blobs:
            remove(loose_path(repo, blob))
        if not stored_here(repo, blobs):
            return
    raise GitError("another git keeps packing the purged objects; let it end, and try again")


def loose_path(repo: Repo, oid: str) -> str:
    """Where an object lies while it is in no pack."""
    return os.path.join(repo.common_dir, "objects", oid[:2], oid[2:])


def _packs_holding(repo: Repo, blobs: Collection[BlobId]) -> dict[str, set[BlobId]]:
    """Which of `blobs` each pack holds, by the pack's path without its suffix."""
    if not blobs:
        return {}
    folder = os.path.join(repo.common_dir, "objects", "pack")
    packs = {}
    for name in glob("*.idx", root_dir=folder):
        with suppress(FileNotFoundError), open(os.path.join(folder, name), "rb") as file:
            index = file.read()  # it lists every id as plain bytes
            if held := {blob for blob in blobs if bytes.fromhex(blob) in index}:
                packs[os.path.join(folder, name.removesuffix(".idx"))] = held
    return packs


def _repack_without(repo: Repo, pack: str, unwanted: set[BlobId]) -> None:
    folder, name = os.path.split(pack)
    algorithm = "sha1" if len(next(iter(unwanted))) == 40 else "sha256"
    with open(pack + ".idx", "rb") as index:
        listing = repo.git("show-index", f"--object-format={algorithm}", stdin=index.read()).text
    packed = [row.split(" ")[1] for row in listing.split("\n")]
    kept = "".join(f"{oid}\n" for oid in packed if oid not in unwanted)
    if kept:
        command = (*DURABLE, "pack-objects", "-q", "--delta-base-offset", f"{folder}/pack")
        for new_pack in repo.git(*command, stdin=kept.encode()).text.split():
            _copy_markers(pack, f"{folder}/pack-{new_pack}")
    # An index of several packs would go on naming this one. Git does without, and makes it anew.
    for pattern in ("multi-pack-index*", "multi-*.d/*", f"{name}.idx", f"{name}.*"):
        for outdated in glob(pattern, root_dir=folder):
            with suppress(IsADirectoryError):
                remove(os.path.join(folder, outdated))


def _copy_markers(old_pack: str, new_pack: str) -> None:
    for marker in _PACK_MARKERS:
        if os.path.exists(old_pack + marker):
            with open(new_pack + marker, "ab"):
                pass
