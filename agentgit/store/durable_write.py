"""Adding files to a local ref, so that a write that was acknowledged is never lost."""

from collections.abc import Mapping

from agentgit.errors import AgentGitError, CollisionError
from agentgit.git.command import GitError
from agentgit.git.move_refs import drop_refs, move_ref
from agentgit.git.objects import read_blobs
from agentgit.git.repo import Repo
from agentgit.git.tree_walk import find_files
from agentgit.git.write_commits import commit_to_ref
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.ids import CommitId
from agentgit.store.background_packing import pack_when_due
from agentgit.store.backup import Backup
from agentgit.store.manifest import MANIFEST, Manifest
from agentgit.store.refs import JOURNALS, LOCAL
from agentgit.store.safeguard import rebuild_after_failure, safeguard
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import identity

_MAX_ATTEMPTS = 20  # only a push into this repository moves the ref while we hold the lock
_FEW_FILES = 100


def write_files(
    workspace: Workspace, stream: str, files: Mapping[str, bytes], message: str
) -> None:
    """Add files in one commit: write, fsync, compare and swap, read back, and back up.

    It does not look for tombstones, so use `append` for bytes that may have been seen before.
    """
    workspace.require_writable()
    ref = LOCAL + stream
    backup = Backup(workspace, stream)
    with workspace.store_lock:
        try:
            parent, commit = _commit_on_tip(workspace, stream, files, message)
        except GitError:
            if not rebuild_after_failure(workspace):
                raise
            parent, commit = _commit_on_tip(workspace, stream, files, message)
        if _read_back(workspace.repo, stream, files) != list(files.values()):
            remedy = "run `git fsck`, then retry"
            raise CollisionError(f"the write to {ref} did not read back; {remedy}")
        try:
            backup.add(files, commit if backup.matches(parent) else None)
        except PermissionError as error:  # another user's file; to refuse would stop every write
            workspace.warn(f"the record is stored, but has no backup: {error}")
        except OSError as error:
            _take_back(workspace.repo, ref, parent, commit)
            problem = f"the record could not be backed up, so it is not stored: {error.strerror}"
            raise AgentGitError(f"{problem}; free some disk space and try again") from None
    pack_when_due(workspace)


def _commit_on_tip(
    workspace: Workspace, stream: str, files: Mapping[str, bytes], message: str
) -> tuple[CommitId | None, CommitId]:
    """Returns the ref's tip before, and after."""
    repo = workspace.repo
    ref = LOCAL + stream
    committer = identity(repo, "committer")
    for _ in range(_MAX_ATTEMPTS):
        (found,) = repo.reader.ids([f"{ref}^{{commit}}"])
        tip = CommitId(found) if found else None
        if not tip or not Backup(workspace, stream).matches(tip):
            tip = safeguard(workspace).local(stream)
        changes = files if tip else {MANIFEST: Manifest().encode(), **files}
        if commit := commit_to_ref(repo, ref, tip, changes, message, committer):
            return tip, commit
    raise AgentGitError(f"{ref} keeps moving, so nothing was stored; try again")


def _take_back(repo: Repo, ref: str, parent: CommitId | None, commit: CommitId) -> None:
    if parent:
        move_ref(repo, ref, parent, commit)
    else:
        drop_refs(repo, {ref: commit})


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
