"""Adding files to a local ref, so that a write that was acknowledged is never lost."""

from collections.abc import Mapping

from agentgit.errors import AgentGitError, CollisionError
from agentgit.git.objects import read_blobs
from agentgit.git.repo import Repo
from agentgit.git.tree_walk import find_files
from agentgit.git.write_commits import commit_to_ref
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.ids import CommitId
from agentgit.store.background_packing import pack_when_due
from agentgit.store.manifest import MANIFEST, Manifest
from agentgit.store.refs import JOURNALS, LOCAL
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import identity

_MAX_ATTEMPTS = 20  # only a push into this repository moves the ref while we hold the lock
_FEW_FILES = 100


def write_files(
    workspace: Workspace, stream: str, files: Mapping[str, bytes], message: str
) -> None:
    """Add files in one commit: write, fsync, compare and swap, and read back.

    It does not look for tombstones, so use `append` for bytes that may have been seen before.
    """
    workspace.require_writable()
    ref = LOCAL + stream
    with workspace.store_lock:
        _commit_on_tip(workspace.repo, ref, files, message)
        stored = _read_back(workspace.repo, stream, files)
    if stored != list(files.values()):
        raise CollisionError(f"the write to {ref} did not read back; run `git fsck`, then retry")
    pack_when_due(workspace)


def _commit_on_tip(repo: Repo, ref: str, files: Mapping[str, bytes], message: str) -> None:
    committer = identity(repo, "committer")
    for _ in range(_MAX_ATTEMPTS):
        (found,) = repo.reader.ids([f"{ref}^{{commit}}"])
        tip = CommitId(found) if found else None
        changes = files if tip else {MANIFEST: Manifest().encode(), **files}
        if commit_to_ref(repo, ref, tip, changes, message, committer):
            return
    raise AgentGitError(f"{ref} keeps moving, so nothing was stored; try again")


def _read_back(repo: Repo, stream: str, files: Mapping[str, bytes]) -> list[bytes | None]:
    ref = LOCAL + stream
    if len(files) > _FEW_FILES:  # by path, git would scan a large folder anew for every one
        blobs = dict(find_files(repo, [ref], set(files)))
        return list(read_blobs(repo, [blobs[path] for path in files if path in blobs]))
    names = [f"{ref}:{path}" for path in files]
    if stream == JOURNALS:
        return repo.reader.contents(names, "blob", MAX_RECORD_BYTES)
    # A debrief's path may hold a space, which the reader cannot take.
    return list(read_blobs(repo, names))
