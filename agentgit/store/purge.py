"""Removing the bytes that tombstones condemn. Each step can be run again until it is done."""

from __future__ import annotations

import os
import time

from agentgit.errors import AgentGitError
from agentgit.git.erase_objects import EVERYTHING, borrows_objects, erase, reached, stored_here
from agentgit.git.objects import read_blobs
from agentgit.git.transport import Transport
from agentgit.git.write_commits import drop_refs, move_ref, sign_commit, write_commit
from agentgit.model.ids import record_id
from agentgit.store.exchange import MOST_ATTEMPTS, Exchange, masked, require_writer
from agentgit.store.manifest import MANIFEST, MAX_NUMBER, encode_manifest
from agentgit.store.merge_fetched import fold, known_tombstones, record_refs
from agentgit.store.refs import LOCAL, STREAMS, is_records_ref
from agentgit.store.repair import DAMAGED
from agentgit.store.rewrite import without
from agentgit.store.snapshot import Snapshot
from agentgit.store.union import MAX_FILE_BYTES
from agentgit.system.files import remove
from agentgit.system.process import GitError
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import identity

_MESSAGE = "Purge forgotten agent records"


def condemned_blobs(workspace: Workspace) -> set[str]:
    """Purged records that are still on this disk.

    A tombstone may come from a stranger, so a blob counts only if it is a record that it names.
    """
    repo, tombstones = workspace.repo, known_tombstones(workspace)
    here = list(tombstones.blobs if borrows_objects(repo) else stored_here(repo, tombstones.blobs))
    contents = zip(here, read_blobs(repo, here, MAX_FILE_BYTES), strict=True)
    return {blob for blob, data in contents if data and record_id(data) in tombstones.purged}


def purge_remote(exchange: Exchange) -> bool:
    """Publish the tombstones, then replace each ref that holds their targets. True if one did."""
    workspace, remote = exchange.workspace, exchange.remote
    transport = Transport(exchange.repo, remote, pushing=True)
    with exchange.lock:
        if workspace.publish_mode != "false":
            exchange.publish(kind="tombstone")  # first: they keep other clones from undoing this
        try:
            if workspace.publish_mode == "false":
                exchange.look(transport)
            replaced = [_purge_stream(exchange, transport, stream) for stream in STREAMS]
        except GitError as error:
            raise AgentGitError(f"could not purge {remote}: {masked(error)}") from None
    return any(replaced)


def _purge_stream(exchange: Exchange, transport: Transport, stream: str) -> bool:
    workspace, repo = exchange.workspace, exchange.repo
    ref, private = exchange.prefix + stream, exchange.private + stream
    replaced, refs = False, record_refs(repo)
    for _ in range(MOST_ATTEMPTS):
        tip = refs.get(private)
        if not tip or (clean := without(repo, tip, condemned_blobs(workspace))) == tip:
            return replaced
        if workspace.publish_mode == "false":
            raise GitError("it holds the record, but agent.publish is false")
        commit = _raise_epoch(workspace, clean)
        refused = transport.push({ref: commit}, f"--force-with-lease={ref}:{tip}")
        refs = exchange.look(transport)
        if refs.get(private) == tip:
            raise GitError(f"it refuses a forced push to {ref} {refused.get(ref, '')}".strip())
        if refused:
            time.sleep(os.urandom(1)[0] / 255)
        replaced = replaced or not refused
    raise GitError(f"other clones got in first {MOST_ATTEMPTS} times")


def _raise_epoch(workspace: Workspace, parent: str) -> str:
    repo, base = workspace.repo, Snapshot(workspace.repo, parent)
    require_writer(base)
    manifest = encode_manifest(base.manifest | {"epoch": min(base.epoch + 1, MAX_NUMBER)})
    commit = write_commit(repo, parent, {MANIFEST: manifest}, _MESSAGE, identity(repo, "committer"))
    return sign_commit(repo, commit, parent, _MESSAGE, None)


def purge_here(workspace: Workspace) -> list[str]:
    """Clear the refs, reflogs, object database and caches. Returns what is left, in words."""
    workspace.require_writable()
    repo = workspace.repo
    fold(workspace)
    blobs = condemned_blobs(workspace)
    with workspace.store_lock:
        for ref in (LOCAL + stream for stream in STREAMS):
            while (tip := repo.resolve(ref)) and (clean := without(repo, tip, blobs)) != tip:
                move_ref(repo, ref, clean, tip)
        ours = {ref: tip for ref, tip in repo.refs().items() if is_records_ref(ref)}
        views = {r: tip for r, tip in ours.items() if not r.startswith((LOCAL, "refs/heads/"))}
        tainted = {tip for tip in set(views.values()) if reached(repo, blobs, tip)}
        drop_refs(repo, {ref: tip for ref, tip in views.items() if tip in tainted})
        for ref in ours if blobs else ():
            repo.git("reflog", "expire", "--expire=all", ref, check=False)
        needed = reached(repo, blobs, *EVERYTHING)
        erase(repo, blobs - needed.keys())
    workspace.drop_derived()
    for blob in known_tombstones(workspace).blobs:
        remove(workspace.shared_file(DAMAGED, blob))
    left = [
        f"{path}, which a branch, tag, stash or reflog of yours holds "
        f"(see `git log --all --reflog --find-object={blob[:12]}`)"
        for blob, path in needed.items()
    ]
    if blobs and borrows_objects(repo) and condemned_blobs(workspace) - needed.keys():
        left.append("the repository that this one borrows objects from (objects/info/alternates)")
    return left
