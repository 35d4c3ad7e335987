"""Deleting chosen blobs from the object database.

`git gc --prune=now` would do it, but would take the user's dropped stashes and commits too.
"""

from __future__ import annotations

import os
from collections.abc import Collection
from contextlib import suppress
from glob import glob

from agentgit.git.cat_file import close_reader
from agentgit.git.repo import Repo
from agentgit.git.write_commits import DURABLE
from agentgit.system.process import GitError

EVERYTHING = ("--all", "--reflog", "--indexed-objects")
_MARKERS = (".promisor", ".keep")
_MOST_PASSES = 5  # a packer at work may copy a blob while we delete it


def reached(repo: Repo, blobs: Collection[str], *revisions: str) -> dict[str, str]:
    """Those of `blobs` that the history of `revisions` holds, each with one path that it has."""
    if not blobs:
        return {}
    wanted, found, rest = {blob.encode() for blob in blobs}, {}, b""
    length = len(next(iter(wanted)))
    walk = repo.start("rev-list", "--objects", "--missing=allow-any", *revisions, "--")
    for chunk in walk.stream():
        *rows, rest = (rest + chunk).split(b"\n")
        for row in rows:
            if row[:length] in wanted:
                found[row[:length].decode()] = os.fsdecode(row[length + 1 :])
    if (done := walk.result()).code:
        raise GitError(f"git could not walk the history: {done.complaint}; run `git fsck`")
    return found


def borrows_objects(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.common_dir, "objects", "info", "alternates"))


def stored_here(repo: Repo, blobs: Collection[str]) -> set[str]:
    """Those of `blobs` that are on this disk. Asking git would make a partial clone fetch them."""
    loose = {blob for blob in blobs if os.path.exists(loose_path(repo, blob))}
    return loose.union(*_packs_holding(repo, blobs).values())


def erase(repo: Repo, blobs: Collection[str]) -> None:
    """Delete `blobs`, which nothing may reach, and keep every other object."""
    close_reader(repo)
    for _ in range(_MOST_PASSES):
        for pack, doomed in _packs_holding(repo, blobs).items():
            _repack_without(repo, pack, doomed)
        for blob in blobs:
            with suppress(FileNotFoundError):
                os.unlink(loose_path(repo, blob))
        if not stored_here(repo, blobs):
            return
    raise GitError("another git keeps packing the purged objects; let it end, and try again")


def loose_path(repo: Repo, blob: str) -> str:
    return os.path.join(repo.common_dir, "objects", blob[:2], blob[2:])


def _packs_holding(repo: Repo, blobs: Collection[str]) -> dict[str, set[str]]:
    """Each pack's path without its suffix. Its index lists every id as plain bytes."""
    folder, packs = os.path.join(repo.common_dir, "objects", "pack"), {}
    for name in glob("*.idx", root_dir=folder) if blobs else ():
        with suppress(FileNotFoundError), open(os.path.join(folder, name), "rb") as file:
            index = file.read()
            if held := {blob for blob in blobs if bytes.fromhex(blob) in index}:
                packs[os.path.join(folder, name.removesuffix(".idx"))] = held
    return packs


def _repack_without(repo: Repo, pack: str, doomed: set[str]) -> None:
    folder, name = os.path.split(pack)
    algorithm = "sha1" if len(next(iter(doomed))) == 40 else "sha256"
    with open(pack + ".idx", "rb") as index:
        rows = repo.git("show-index", f"--object-format={algorithm}", stdin=index.read()).text
    kept = [oid for row in rows.split("\n") if (oid := row.split(" ")[1]) not in doomed]
    if kept:
        command = (*DURABLE, "pack-objects", "-q", "--delta-base-offset", f"{folder}/pack")
        for new in repo.git(*command, stdin="\n".join([*kept, ""]).encode()).text.split():
            for marker in (marker for marker in _MARKERS if os.path.exists(pack + marker)):
                with open(f"{folder}/pack-{new}{marker}", "ab"):
                    pass
    # An index of several packs would go on naming this one. Git does without, and makes it anew.
    shared = glob("multi-pack-index*", root_dir=folder) + glob("multi-*.d/*", root_dir=folder)
    for stale in (*shared, f"{name}.idx", *glob(f"{name}.*", root_dir=folder)):
        with suppress(FileNotFoundError, IsADirectoryError):
            os.unlink(os.path.join(folder, stale))
