"""Folding what a fetch brought into the local refs, where no prune can reach it."""

from __future__ import annotations

import os

from agentgit.git.cat_file import descends
from agentgit.git.write_commits import drop_refs, move_ref
from agentgit.store.refs import JOURNALS, LOCAL, PRIVATE, STREAMS, TRACKING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.git.repo import Repo
    from agentgit.store.snapshot import Snapshot
    from agentgit.store.tombstones import Tombstones
    from agentgit.store.union import Addition
    from agentgit.workspace.workspace import Workspace

_DEEPEST_TREE = 10


def record_refs(repo: Repo) -> dict[str, str]:
    """The commit at every ref that holds records, local or fetched."""
    shape = "--format=%(objecttype) %(refname) %(objectname)"
    listing = repo.git("for-each-ref", shape, LOCAL, TRACKING, PRIVATE).text
    return {
        ref: oid
        for kind, ref, oid in (row.split(" ") for row in listing.split("\n") if row)
        if kind == "commit" and ref.rpartition("/")[2] in STREAMS
    }


def fetched_tips(refs: dict[str, str], stream: str) -> dict[str, str]:
    """Each distinct fetched commit of a stream, and the remote that it came from."""
    return {
        commit: ref.split("/", 2)[2].rpartition("/")[0]
        for ref, commit in refs.items()
        if ref.endswith(f"/{stream}") and not ref.startswith(LOCAL)
    }


def rough_count(repo: Repo, refs: dict[str, str]) -> int:
    """Of the records in the local refs. Only a publisher counts them."""
    from agentgit.store.snapshot import Snapshot

    return sum(Snapshot(repo, refs.get(LOCAL + stream)).size() for stream in STREAMS)


def never_fetched(workspace: Workspace, refs: dict[str, str]) -> bool:
    """Whether there is a remote that nobody has asked for records."""
    asked = os.path.exists(workspace.shared_file("fetched.json"))
    mirror = any(workspace.repo.flag(f"remote.{name}.mirror") for name in workspace.repo.remotes())
    fetched = mirror or any(not ref.startswith(LOCAL) for ref in refs)
    return bool(workspace.repo.remotes()) and not asked and not fetched


def known_tombstones(workspace: Workspace, refs: dict[str, str] | None = None) -> Tombstones:
    """Those written here and those fetched, whether or not they are folded in yet."""
    from agentgit.store.snapshot import Snapshot
    from agentgit.store.tombstones import Tombstones

    refs = record_refs(workspace.repo) if refs is None else refs
    tips = {tip for ref, tip in refs.items() if ref.endswith(f"/{JOURNALS}")}
    return Tombstones(*(Snapshot(workspace.repo, tip) for tip in tips))


def fold(
    workspace: Workspace, refs: dict[str, str] | None = None, settled: dict[str, str] | None = None
) -> dict[str, str]:
    """Take in everything fetched so far. Returns the refs as they then stand.

    To save asking git again, give the `refs` if they are at hand, and as `settled` what an
    earlier fold returned.
    """
    repo = workspace.repo
    refs = record_refs(repo) if refs is None else refs
    seen = {stream: _still_folded(repo, stream, refs, settled or {}) for stream in STREAMS}
    while waiting := [  # taking one in may read the refs again, and a fetch may have moved them
        (stream, commit, remote)
        for stream in STREAMS
        for commit, remote in fetched_tips(refs, stream).items()
        if commit not in seen[stream]
    ]:
        stream, commit, remote = waiting[0]
        seen[stream].add(commit)
        local = refs.get(LOCAL + stream)
        if not (local and descends(repo, local, commit)):
            complete_partial_fetch(workspace, remote, commit, local)
            # The swap of the journals' ref shows if the tombstones were read from a stale one.
            refs = take_in(workspace, stream, commit, refs=refs if stream == JOURNALS else None)
    return refs


def _still_folded(
    repo: Repo, stream: str, refs: dict[str, str], settled: dict[str, str]
) -> set[str]:
    """The fetched commits of `settled`, if the local ref has only grown since."""
    then, now = settled.get(LOCAL + stream), refs.get(LOCAL + stream)
    has_grown = then and now and descends(repo, now, then)
    return set(fetched_tips(settled, stream)) if has_grown else set()


def take_in(
    workspace: Workspace,
    stream: str,
    commit: str,
    published: bool = False,
    refs: dict[str, str] | None = None,
) -> dict[str, str]:
    """Join `commit` and the local ref, keeping whatever only one has. Returns all the refs.

    Unless we have just `published` it, a commit that brings nothing new is passed over: it may be
    an old view of the remote. The first attempt goes by `refs`, if they are given.
    """
    from agentgit.store.snapshot import Snapshot
    from agentgit.store.tombstones import Tombstones
    from agentgit.store.union import additions, extend

    repo, ref = workspace.repo, LOCAL + stream
    theirs = Snapshot(repo, commit)
    with workspace.store_lock:
        while True:
            refs = dict(refs or record_refs(repo))
            ours = Snapshot(repo, refs.get(ref))
            other = commit if stream == JOURNALS else None
            journals = {refs.get(LOCAL + JOURNALS), other}
            tombstones = Tombstones(*(Snapshot(repo, tip) for tip in journals))
            if not (published or _has_news(stream, theirs, ours, tombstones)):
                return refs
            base, source = (theirs, ours) if _is_fit(theirs, ours, tombstones) else (ours, theirs)
            added = additions(stream, source, base, tombstones)
            joined = extend(workspace, base, added, publishing=False)
            if joined == ours.commit or move_ref(repo, ref, joined, ours.commit):
                break
            refs = None
    refs[ref] = joined
    warn_of_conflicts(workspace, added if base is theirs else [])
    if ours.commit and base.epoch > ours.epoch:
        _drop_views_from_before(workspace, refs, stream, base.epoch)
    return refs


def _has_news(stream: str, theirs: Snapshot, ours: Snapshot, tombstones: Tombstones) -> bool:
    from agentgit.store.union import records_beyond

    if not ours.commit or theirs.epoch > ours.epoch:
        return True
    if theirs.commit and descends(ours.repo, theirs.commit, ours.commit):
        return True
    return any(not tombstones.bars(found) for _, _, found in records_beyond(stream, theirs, ours))


def _is_fit(theirs: Snapshot, ours: Snapshot, tombstones: Tombstones) -> bool:
    """Whether the local ref may stand on `theirs`: it would lose nothing, and revive nothing."""
    if not ours.commit:
        return True
    news = (blob for batch in theirs.batches_beyond(ours) for _, blob in batch)
    if tombstones.blobs and not tombstones.blobs.isdisjoint(news):
        return False
    return set(theirs.strays(ours)) <= set(ours.missing)


def _drop_views_from_before(
    workspace: Workspace, refs: dict[str, str], stream: str, epoch: int
) -> None:
    """After another clone's purge, an old view of the remote would keep the bytes reachable."""
    from agentgit.store.snapshot import Snapshot

    views = {r: tip for r, tip in refs.items() if r.endswith(f"/{stream}") and r != LOCAL + stream}
    old = {r: tip for r, tip in views.items() if Snapshot(workspace.repo, tip).epoch < epoch}
    drop_refs(workspace.repo, old)
    for ref in old:
        del refs[ref]


def warn_of_conflicts(workspace: Workspace, added: list[Addition]) -> None:
    for addition in added:
        if addition.displaced:
            workspace.warn(
                "another debrief was published under the same identity first; "
                f"yours is kept at {addition.path}"
            )


def complete_partial_fetch(
    workspace: Workspace, remote: str, commit: str, local: str | None
) -> None:
    """Fetch what a partial clone's filter left out. Git would ask for each blob singly."""
    repo = workspace.repo
    remote = remote if remote in repo.remotes() else workspace.remote or remote
    if not repo.flag(f"remote.{remote}.promisor"):
        return
    from agentgit.git.objects import missing_objects
    from agentgit.git.transport import Transport

    for _ in range(_DEEPEST_TREE):
        if not (missing := missing_objects(repo, commit, *([f"^{local}"] if local else []))):
            return
        Transport(repo, remote, 6 * workspace.time_limit).fetch_objects(missing)
