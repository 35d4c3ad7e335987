"""Merging what a fetch brought into the local refs, where no prune can reach it."""

import os
import time
from collections.abc import Mapping

from agentgit.git.move_refs import drop_refs, move_ref
from agentgit.git.objects import missing_objects
from agentgit.git.repo import Repo
from agentgit.git.transport import Transport
from agentgit.model.ids import CommitId
from agentgit.store.refs import JOURNALS, LOCAL, STREAMS, RecordRefs, record_refs
from agentgit.store.safeguard import safeguard
from agentgit.store.snapshot import Snapshot
from agentgit.store.tombstones import Tombstones
from agentgit.store.union import (
    additions,
    commit_for_this_clone,
    records_beyond,
    warn_of_conflicts,
)
from agentgit.system.files import write_state
from agentgit.workspace.workspace import Workspace

_LAST_FETCH = "fetched.json"
_DEEPEST_TREE = 10


def rough_count(repo: Repo, refs: Mapping[str, CommitId]) -> int:
    """About how many records the local refs hold. Only a publisher counts them."""
    return sum(Snapshot(repo, refs.get(LOCAL + stream)).size() for stream in STREAMS)


def note_fetch(workspace: Workspace) -> None:
    """Remember that a remote was asked for records, even if it had none."""
    write_state(workspace.shared_file(_LAST_FETCH), {"time": int(time.time())})


def never_fetched(workspace: Workspace, refs: Mapping[str, str]) -> bool:
    """Whether there is a remote that nobody has asked for records."""
    repo = workspace.repo
    if not repo.remotes() or os.path.exists(workspace.shared_file(_LAST_FETCH)):
        return False
    if any(repo.flag(f"remote.{name}.mirror") for name in repo.remotes()):
        return False
    return all(ref.startswith(LOCAL) for ref in refs)


def merge_fetched(
    workspace: Workspace,
    refs: Mapping[str, CommitId] | None = None,
    merged_before: Mapping[str, CommitId] | None = None,
) -> RecordRefs:
    """Merge everything fetched so far into the local refs. Returns the refs as they then stand.

    To save asking git again, give the `refs` if they are at hand, and as `merged_before` what an
    earlier call returned.
    """
    repo = workspace.repo
    current = safeguard(workspace, None if refs is None else RecordRefs(refs))
    earlier = RecordRefs(merged_before or {})
    merged = {stream: _still_merged(repo, stream, current, earlier) for stream in STREAMS}
    # Merging one commit may read the refs again, and a fetch may have moved them meanwhile.
    while unmerged := _first_unmerged(current, merged):
        stream, commit = unmerged
        merged[stream].add(commit)
        local = current.local(stream)
        if local and repo.descends(local, commit):
            continue
        _complete_partial_fetch(workspace, current.fetched_tips(stream)[commit], commit, local)
        # Tombstones lie on the journals' ref. Only its own swap shows that they were out of date,
        # so for debriefs the refs are read again under the lock.
        trusted = current if stream == JOURNALS else None
        current = merge_commit(workspace, stream, commit, refs=trusted)
    return safeguard(workspace, current)


def _still_merged(repo: Repo, stream: str, now: RecordRefs, earlier: RecordRefs) -> set[CommitId]:
    """The commits that were merged `earlier`, if the local ref has only grown since."""
    old_tip = earlier.local(stream)
    new_tip = now.local(stream)
    if old_tip and new_tip and repo.descends(new_tip, old_tip):
        return set(earlier.fetched_tips(stream))
    return set()


def _first_unmerged(
    refs: RecordRefs, merged: dict[str, set[CommitId]]
) -> tuple[str, CommitId] | None:
    """A stream and a fetched commit of it. Journals come first, as their tombstones rule both."""
    for stream in STREAMS:
        for commit in refs.fetched_tips(stream):
            if commit not in merged[stream]:
                return stream, commit
    return None


def merge_commit(
    workspace: Workspace,
    stream: str,
    commit: CommitId,
    just_published: bool = False,
    refs: RecordRefs | None = None,
) -> RecordRefs:
    """Join `commit` and the local ref, keeping whatever only one has. Returns all the refs.

    Unless it was `just_published`, a commit that brings nothing new is passed over: it may be an
    old view of the remote. The first attempt goes by `refs`, if they are given.
    """
    repo = workspace.repo
    theirs = Snapshot(repo, commit)
    with workspace.store_lock:
        refs = RecordRefs(refs or record_refs(repo))
        while True:
            ours = Snapshot(repo, refs.local(stream))
            their_journals = commit if stream == JOURNALS else None
            tombstones = Tombstones(repo, {refs.local(JOURNALS), their_journals})
            if not just_published and not _has_news(stream, theirs, ours, tombstones):
                return refs
            on_theirs = _can_build_on(theirs, ours, tombstones)
            base, source = (theirs, ours) if on_theirs else (ours, theirs)
            added = additions(stream, source, base, tombstones)
            joined = commit_for_this_clone(base, added)
            if joined == ours.commit or move_ref(repo, LOCAL + stream, joined, ours.commit):
                break
            refs = record_refs(repo)
    refs[LOCAL + stream] = joined
    if on_theirs:
        warn_of_conflicts(workspace, added)
    if ours.commit and base.epoch > ours.epoch:
        _drop_refs_from_before_purge(repo, refs, stream, base.epoch)
    return refs


def _has_news(stream: str, theirs: Snapshot, ours: Snapshot, tombstones: Tombstones) -> bool:
    if not ours.commit or theirs.epoch > ours.epoch:
        return True
    if theirs.commit and ours.repo.descends(theirs.commit, ours.commit):
        return True
    new_files = records_beyond(stream, theirs, ours)
    return any(not tombstones.is_purged(file.record) for file in new_files)


def _can_build_on(theirs: Snapshot, ours: Snapshot, tombstones: Tombstones) -> bool:
    """Whether the local ref may move onto `theirs`: it would lose nothing, and revive nothing."""
    if not ours.commit:
        return True
    new_blobs = (blob for batch in theirs.batches_beyond(ours) for _, blob in batch)
    if tombstones.blobs and not tombstones.blobs.isdisjoint(new_blobs):
        return False
    return set(theirs.sealed_outside_history(ours)) <= set(ours.missing)


def _drop_refs_from_before_purge(repo: Repo, refs: RecordRefs, stream: str, epoch: int) -> None:
    """After another clone's purge, an old view of the remote would keep the bytes reachable."""
    fetched = refs.fetched(stream)
    outdated = {ref: tip for ref, tip in fetched.items() if Snapshot(repo, tip).epoch < epoch}
    drop_refs(repo, outdated)
    for ref in outdated:
        del refs[ref]


def _complete_partial_fetch(
    workspace: Workspace, remote: str, commit: CommitId, local: CommitId | None
) -> None:
    """Fetch what a partial clone's filter left out. Git would ask for each blob singly."""
    repo = workspace.repo
    if remote not in repo.remotes():  # it has been renamed
        remote = workspace.remote or remote
    if not repo.flag(f"remote.{remote}.promisor"):
        return
    for _ in range(_DEEPEST_TREE):
        missing = missing_objects(repo, commit, beyond=local)
        if not missing:
            return
        Transport(repo, remote, workspace.long_time_limit).fetch_objects(missing)
