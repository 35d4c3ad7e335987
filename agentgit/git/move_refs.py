"""Moving and deleting refs by compare-and-swap, durably."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from agentgit.git.command import DURABLE, GitError, GitProcess
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId

_LOCK_PATIENCE_S = 1.0
_WAIT_FOR_LOCKS = ("-c", "core.filesRefLockTimeout=2000", "-c", "reftable.lockTimeout=2000")


class RefMove(NamedTuple):
    """A ref, the commit to put it at, and where it must be beforehand."""

    ref: str
    new: CommitId
    old: str | None  # None if it must not exist yet


def move_ref(repo: Repo, ref: str, new: CommitId, old: str | None) -> bool:
    """Compare and swap. False means that the ref was no longer at `old`.

    Call it only under the lock that guards `ref`.
    """
    return move_refs(repo, [RefMove(ref, new, old)])


def move_refs(repo: Repo, moves: Sequence[RefMove], started: GitProcess | None = None) -> bool:
    """As `move_ref`, for several refs at once. `started` is from `start_update_ref`."""
    update_ref = started or start_update_ref(repo)
    script = ""
    for ref, new, old in moves:
        clear_dead_lock(repo, ref)
        script += f"update {ref} {new} {old or '0' * len(new)}\n"
    done = update_ref.finish(os.fsencode(script))
    if done.code and all(repo.resolve(move.ref) == move.old for move in moves):
        raise GitError(
            f"could not move {', '.join(move.ref for move in moves)}: {done.complaint}; "
            "mend that or run `git agent doctor`, and try again"
        )
    return not done.code


def drop_refs(repo: Repo, refs: Mapping[str, str]) -> None:
    """Delete each ref that is still at the object given for it."""
    for ref, old in refs.items():
        clear_dead_lock(repo, ref)
        start_update_ref(repo).finish(os.fsencode(f"delete {ref} {old}\n"))


def start_update_ref(repo: Repo) -> GitProcess:
    return repo.start(*DURABLE, *_WAIT_FOR_LOCKS, "update-ref", "--stdin", detach=True)


def clear_dead_lock(repo: Repo, ref: str) -> None:
    """Remove the `.lock` that a killed git left on one of our refs. Git never does."""
    path = os.path.join(repo.common_dir, ref + ".lock")
    deadline = time.monotonic() + _LOCK_PATIENCE_S
    with suppress(FileNotFoundError, NotADirectoryError):
        # A young one may be pack-refs at work.
        while time.time() - os.stat(path).st_mtime < _LOCK_PATIENCE_S:
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        os.unlink(path)
