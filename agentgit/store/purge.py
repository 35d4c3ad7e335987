"""Removing the bytes of purged records. Each step can be run again until it is done."""

from agentgit.errors import AgentGitError
from agentgit.git.command import GitError
from agentgit.git.erase_objects import (
    blobs_in_history,
    blobs_in_use,
    borrows_objects,
    erase,
    expire_reflog,
    stored_here,
)
from agentgit.git.move_refs import drop_refs, move_ref
from agentgit.git.objects import read_blobs
from agentgit.git.repo import Repo
from agentgit.git.transport import Transport
from agentgit.git.write_commits import sign_commit, write_commit
from agentgit.model.ids import BlobId, CommitId, record_id
from agentgit.store.manifest import MANIFEST, MAX_NUMBER
from agentgit.store.merge_fetched import merge_fetched
from agentgit.store.purge_fingerprints import purge_fingerprints
from agentgit.store.record_files import MAX_FILE_BYTES
from agentgit.store.recovery import recover
from agentgit.store.refs import LOCAL, STREAMS, is_records_ref
from agentgit.store.remote_sync import (
    MAX_ATTEMPTS,
    RemoteSync,
    require_known_format,
    sleep_at_random,
    without_secrets,
)
from agentgit.store.repair import DAMAGED_FOLDER
from agentgit.store.rewrite import history_without
from agentgit.store.snapshot import Snapshot
from agentgit.store.tombstones import known_tombstones
from agentgit.system.files import remove
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import identity

_MESSAGE = "Purge forgotten agent records"


def purged_blobs_on_disk(workspace: Workspace) -> set[BlobId]:
    """The blobs of purged records that are still on this disk.

    A tombstone may come from a stranger, so a blob counts only if it is a record that it names.
    """
    repo = workspace.repo
    tombstones = known_tombstones(workspace)
    named = list(tombstones.blobs if borrows_objects(repo) else stored_here(repo, tombstones.blobs))
    contents = zip(named, read_blobs(repo, named, MAX_FILE_BYTES), strict=True)
    return {blob for blob, data in contents if data and record_id(data) in tombstones.purged}


def purge_remote(remote_sync: RemoteSync) -> None:
    """Publish the tombstones, then replace each of the remote's refs that holds their targets."""
    may_publish = remote_sync.workspace.publish_mode != "false"
    transport = Transport(remote_sync.repo, remote_sync.remote, pushing=True)
    with remote_sync.lock:
        if may_publish:
            remote_sync.publish(kind="tombstone")  # first: they keep other clones from undoing this
        try:
            if not may_publish:
                remote_sync.fetch_and_merge(transport)
            for stream in STREAMS:
                _purge_remote_stream(remote_sync, transport, stream)
            if transport.missed:
                raise transport.missed[0]
        except GitError as error:
            cause = without_secrets(error)
            raise AgentGitError(f"could not purge {remote_sync.remote}: {cause}") from None


def _purge_remote_stream(remote_sync: RemoteSync, transport: Transport, stream: str) -> None:
    workspace = remote_sync.workspace
    repo = remote_sync.repo
    ref = remote_sync.remote_prefix + stream
    view = remote_sync.view_prefix + stream
    refs = remote_sync.refs()
    for _ in range(MAX_ATTEMPTS):
        tip = refs.get(view)
        if not tip:
            return
        clean = history_without(repo, tip, purged_blobs_on_disk(workspace))
        if clean == tip:
            return
        if workspace.publish_mode == "false":
            raise GitError("it holds the record, but agent.publish is false")
        refusal = transport.force_push(ref, _raise_epoch(repo, clean), expected=tip)
        refs = remote_sync.fetch_and_merge(transport)
        if refs.get(view) == tip:
            raise GitError(f"it refuses a forced push to {ref} {refusal or ''}".strip())
        if refusal:
            sleep_at_random(1)
    raise GitError(f"other clones got in first {MAX_ATTEMPTS} times")


def _raise_epoch(repo: Repo, parent: CommitId) -> CommitId:
    """A commit on `parent` that tells other clones that the history was rewritten."""
    base = Snapshot(repo, parent)
    require_known_format(base)
    manifest = base.manifest.replace(epoch=min(base.epoch + 1, MAX_NUMBER))
    committer = identity(repo, "committer")
    commit = write_commit(repo, parent, {MANIFEST: manifest.encode()}, _MESSAGE, committer)
    return sign_commit(repo, commit, parent, _MESSAGE, None)


def purge_here(workspace: Workspace) -> list[str]:
    """Clear the refs, reflogs, backup, objects and caches. Returns what is left, in words."""
    workspace.require_writable()
    repo = workspace.repo
    merge_fetched(workspace)
    blobs = purged_blobs_on_disk(workspace)
    with workspace.store_lock:
        if blobs:
            _rewrite_local_refs(repo, blobs)
            _clear_fetched_refs_and_reflogs(repo, blobs)
        recover(workspace)  # it leaves purged records out of the backup
        purge_fingerprints(workspace, blobs)
        in_use = blobs_in_use(repo, blobs)
        erase(repo, blobs - in_use.keys())
    workspace.drop_derived()
    for blob in known_tombstones(workspace).blobs:
        remove(workspace.shared_file(DAMAGED_FOLDER, blob))
    left = [
        f"{path}, which a branch, tag, stash or reflog of yours holds "
        f"(see `git log --all --reflog --find-object={blob[:12]}`)"
        for blob, path in in_use.items()
    ]
    if blobs and borrows_objects(repo) and purged_blobs_on_disk(workspace) - in_use.keys():
        left.append("the repository that this one borrows objects from (objects/info/alternates)")
    return left


def _rewrite_local_refs(repo: Repo, blobs: set[BlobId]) -> None:
    for stream in STREAMS:
        while tip := repo.resolve(LOCAL + stream):
            clean = history_without(repo, tip, blobs)
            if clean == tip:
                break
            move_ref(repo, LOCAL + stream, clean, tip)


def _clear_fetched_refs_and_reflogs(repo: Repo, blobs: set[BlobId]) -> None:
    """Delete each view of a remote that holds one of `blobs`. A local branch is the user's."""
    refs = {ref: tip for ref, tip in repo.refs().items() if is_records_ref(ref)}
    views = {ref: tip for ref, tip in refs.items() if not ref.startswith((LOCAL, "refs/heads/"))}
    holding = {tip for tip in set(views.values()) if blobs_in_history(repo, blobs, tip)}
    drop_refs(repo, {ref: tip for ref, tip in views.items() if tip in holding})
    for ref in refs:
        expire_reflog(repo, ref)
