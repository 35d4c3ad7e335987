"""Durable appends to the local refs."""

from __future__ import annotations

import os

from agentgit.errors import AgentGitError, CollisionError
from agentgit.git.cat_file import reader
from agentgit.git.packing import pack_when_due
from agentgit.git.write_commits import commit_to_ref
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.ids import record_id
from agentgit.store.refs import DEBRIEFS, JOURNALS, LOCAL
from agentgit.workspace.writer import identity

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from agentgit.git.repo import Repo
    from agentgit.workspace.workspace import Workspace

DEBRIEF_BRANCHES = "debrief-branches"  # a line for each debrief written here: its id and branch
_ATTEMPTS = 20  # only a push into this repository moves the ref while we hold the lock
_FEW_FILES = 100


def append(
    workspace: Workspace, stream: str, files: Mapping[str, bytes], message: str
) -> list[str]:
    """Add `files` in one commit. Returns the paths left out because their content was purged."""
    workspace.require_writable()
    with workspace.store_lock:
        (tombstones,) = reader(workspace.repo).ids([f"{LOCAL}{JOURNALS}:tombstones"])
        purged = purged_paths(workspace, stream, files) if tombstones else []
        if purged:
            workspace.warn("what was purged with `git agent forget` is not stored again")
            files = {path: files[path] for path in files.keys() - purged}
        if files:
            append_new(workspace, stream, files, message)
    return purged


def append_new(
    workspace: Workspace, stream: str, files: Mapping[str, bytes], message: str
) -> tuple[str | None, str]:
    """Add files that no tombstone names: write, fsync, compare and swap, read back.

    Returns where the ref was, and where it is.
    """
    workspace.require_writable()
    repo, ref = workspace.repo, LOCAL + stream
    committer = identity(repo, "committer")
    with workspace.store_lock:
        if stream == DEBRIEFS:
            _note_branch(workspace, files)
        for _ in range(_ATTEMPTS):
            (tip,) = reader(repo).ids([f"{ref}^{{commit}}"])
            first = {} if tip else _first_files()
            if commit := commit_to_ref(repo, ref, tip, {**first, **files}, message, committer):
                break
        else:
            raise AgentGitError(f"{ref} keeps moving, so nothing was stored; try again")
        stored = _read_back(repo, stream, files)
    if stored != list(files.values()):
        raise CollisionError(f"the write to {ref} did not read back; run `git fsck`, then retry")
    pack_when_due(repo, workspace.shared_file("packed"))
    return tip, commit


def purged_paths(workspace: Workspace, stream: str, files: Mapping[str, bytes]) -> list[str]:
    """Those of `files` that were purged. A debrief counts by its body, whatever its times."""
    from agentgit.store.merge_fetched import known_tombstones

    tombstones = known_tombstones(workspace)

    def is_purged(data: bytes) -> bool:
        if stream == JOURNALS:
            return record_id(data) in tombstones.purged
        body = data[:8000].partition(b"\ncontent_sha256: '")[2][:64].decode(errors="replace")
        return body in tombstones.bodies or record_id(data) in tombstones.purged

    return [path for path, data in files.items() if is_purged(data)] if tombstones.purged else []


def _first_files() -> dict[str, bytes]:
    from agentgit.store.manifest import MANIFEST, encode_manifest, new_manifest

    return {MANIFEST: encode_manifest(new_manifest())}


def _read_back(repo: Repo, stream: str, files: Mapping[str, bytes]) -> list[bytes | None]:
    ref = LOCAL + stream
    names = [f"{ref}:{path}" for path in files]
    if len(files) > _FEW_FILES:  # by path, git would scan a large folder anew for every one
        from agentgit.store.snapshot import Snapshot

        blobs = Snapshot(repo, repo.resolve(ref)).blobs_at(files)
        names = [blobs.get(path, ":") for path in files]
    elif stream == JOURNALS:  # a debrief's path may hold a space, which the reader cannot take
        return reader(repo).contents(names, "blob", MAX_RECORD_BYTES)
    from agentgit.git.objects import read_blobs

    return list(read_blobs(repo, names))


def _note_branch(workspace: Workspace, debriefs: Mapping[str, bytes]) -> None:
    """A debrief has no field for its branch, and a hold on the branch must cover it."""
    if branch := workspace.repo.head()[1]:
        with open(workspace.shared_file(DEBRIEF_BRANCHES), "ab") as file:
            rows = (f"\n{record_id(data)} {branch}\n" for data in debriefs.values())
            file.write(os.fsencode("".join(rows)))
