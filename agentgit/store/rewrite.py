"""A ref's history, written again without some blobs. No ref is moved."""

from collections.abc import Collection

from agentgit.git.command import GitError
from agentgit.git.erase_objects import blobs_in_history
from agentgit.git.objects import look_up
from agentgit.git.ref_history import first_parent_history
from agentgit.git.repo import Repo
from agentgit.git.write_commits import Replay, replay_commits
from agentgit.model.ids import BlobId, CommitId
from agentgit.store.manifest import MANIFEST, Manifest, read_manifest

_MAX_PASSES = 8  # each removes a blob from one of the paths that it has had


def history_without(repo: Repo, tip: CommitId, blobs: Collection[BlobId]) -> CommitId:
    """The tip of a history that holds none of `blobs`; `tip` itself if its own holds none.

    Commits from before the first that held one stay as they are, signed or not.
    """
    for _ in range(_MAX_PASSES):
        paths = blobs_in_history(repo, blobs, tip)
        if not paths:
            return tip
        tip = _rewrite(repo, tip, paths)
    raise GitError("the record has been copied to too many other paths on its ref")


def _rewrite(repo: Repo, tip: CommitId, paths: dict[BlobId, str]) -> CommitId:
    history = first_parent_history(repo, tip)
    to_delete = _paths_to_delete(repo, history, paths)
    # If no first parent holds one, it came by a merge, and replaying all drops the merged side.
    first = next((n for n, commit in enumerate(history) if commit in to_delete), 0)
    sealed = set((read_manifest(repo, tip) or Manifest()).sealed)
    parent = history[first - 1] if first else None
    new_ids: dict[CommitId, CommitId] = {}
    pending = []
    for commit in history[first:]:
        changes: dict[str, bytes | None] = dict.fromkeys(to_delete.get(commit, []))
        if new_ids and (manifest := read_manifest(repo, commit)):
            renamed = [new_ids.get(oid, oid) for oid in manifest.sealed]
            changes[MANIFEST] = manifest.replace(sealed=renamed).encode()
        raw_commit = repo.reader.raw_commit(commit)
        if raw_commit is None:
            raise GitError(f"the commit {commit[:10]} cannot be read")
        pending.append(Replay(raw_commit, changes))
        if commit in sealed or commit == tip:  # the manifests that follow need its new id
            parent = replay_commits(repo, parent, pending)
            new_ids[commit] = parent
            pending = []
    return new_ids[tip]


def _paths_to_delete(
    repo: Repo, history: list[CommitId], paths: dict[BlobId, str]
) -> dict[CommitId, list[str]]:
    """For each commit that has one of the blobs at its path, those paths."""
    to_delete: dict[CommitId, list[str]] = {}
    for blob, path in paths.items():
        blobs_at_path = look_up(repo, [f"{commit}:{path}" for commit in history])
        for commit, found in zip(history, blobs_at_path, strict=True):
            if found == blob:
                to_delete.setdefault(commit, []).append(path)
    return to_delete
