"""A ref's history, written again without some blobs. No ref is moved."""

from __future__ import annotations

from collections.abc import Collection

from agentgit.git.cat_file import MAX_COMMIT_BYTES, reader
from agentgit.git.erase_objects import reached
from agentgit.git.objects import look_up
from agentgit.git.repo import Repo
from agentgit.git.write_commits import replay_commits
from agentgit.store.manifest import MANIFEST, encode_manifest
from agentgit.store.snapshot import read_manifest
from agentgit.system.process import GitError

_MOST_PASSES = 8  # each removes a blob from one of the paths that it has had


def without(repo: Repo, tip: str, blobs: Collection[str]) -> str:
    """Commits from before the first that held one of `blobs` stay as they are, signed or not."""
    for _ in range(_MOST_PASSES):
        if not (paths := reached(repo, blobs, tip)):
            return tip
        tip = _rewrite(repo, tip, paths)
    raise GitError("the record has been copied to too many other paths on its ref")


def _rewrite(repo: Repo, tip: str, paths: dict[str, str]) -> str:
    history = repo.git("rev-list", "--first-parent", "--reverse", tip).text.split()
    doomed: dict[str, dict[str, bytes | None]] = {}
    for blob, path in paths.items():
        found = look_up(repo, [f"{commit}:{path}" for commit in history])
        for commit in (c for c, there in zip(history, found, strict=True) if there == blob):
            doomed.setdefault(commit, {})[path] = None
    # If no first parent holds one, it came by a merge, and replaying all drops the merged side.
    first = next((n for n, commit in enumerate(history) if commit in doomed), 0)
    sealed = set((read_manifest(repo, tip) or {}).get("sealed", ()))
    parent = history[first - 1] if first else None
    renamed: dict[str, str] = {}
    pending = []
    for commit in history[first:]:
        files = doomed.get(commit, {})
        if renamed and (manifest := read_manifest(repo, commit)):
            manifest["sealed"] = [renamed.get(oid, oid) for oid in manifest["sealed"]]
            files[MANIFEST] = encode_manifest(manifest)
        (raw,) = reader(repo).contents([commit], "commit", MAX_COMMIT_BYTES)
        if raw is None:
            raise GitError(f"the commit {commit[:10]} cannot be read")
        pending.append((raw, files))
        if commit in sealed or commit == tip:  # the manifests that follow need its new id
            parent = renamed[commit] = replay_commits(repo, parent, pending)
            pending = []
    return renamed[tip]
