"""Finds the trunk, and tells the commits that were made in this clone from fetched ones."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId

_TRUNK_NAMES = ("HEAD", "main", "master", "trunk", "develop")  # the likeliest first
_MAKING = ("commit", "revert")  # as a reflog names them
_COPYING = ("rebase", "cherry-pick", "am", "pull")
_REFLOG_ENTRIES = 20_000


class Tips(NamedTuple):
    """Where history ends, as far as it can be trusted. If these stay, there is nothing new."""

    trunk: list[CommitId]
    local: list[CommitId]  # HEAD, and the branches
    head: CommitId | None
    shallow_size: int  # of git's list of the commits whose parents are missing


def read_tips(repo: Repo, remotes: Sequence[str]) -> Tips:
    """The trunk is that of the first of `remotes` to have one.

    In a clone with no remote at all it is HEAD, together with a branch called main or master.
    """
    asked = repo.ask_for_head()
    names = [f"refs/remotes/{remote}/{name}" for remote in remotes for name in _TRUNK_NAMES]
    refs = repo.refs("refs/heads/", *names)
    head = repo.head(asked).commit
    if repo.remotes():
        trunk = [refs[name] for name in names if name in refs][:1]
    else:
        trunk = [head or "", refs.get("refs/heads/main", ""), refs.get("refs/heads/master", "")]
    local = {head or "", *(tip for ref, tip in refs.items() if ref.startswith("refs/heads/"))}
    shallow = os.path.join(repo.common_dir, "shallow")
    return Tips(
        [CommitId(tip) for tip in dict.fromkeys(trunk) if tip],
        [CommitId(tip) for tip in sorted(local) if tip],
        head,
        os.path.getsize(shallow) if repo.is_shallow else 0,
    )


def trunk_of(repo: Repo, remote: str) -> CommitId | None:
    """The tip of one remote's trunk, as it was last fetched."""
    names = [f"refs/remotes/{remote}/{name}" for name in _TRUNK_NAMES]
    refs = repo.refs(*names)
    return next((CommitId(refs[name]) for name in names if name in refs), None)


def made_here(repo: Repo, own_address: str) -> set[CommitId]:
    """The commits that the reflogs say were made in this clone.

    A rebase or a cherry-pick copies anyone's work, so of those only the user's own count.
    """
    shape = ("--format=%H%x00%ae%x00%gs", "--no-show-signature", f"-{_REFLOG_ENTRIES}")
    listing = repo.git("log", "--walk-reflogs", *shape, "--branches", "HEAD", "--", check=False)
    made = set()
    for row in listing.text.split("\n"):
        if row.count("\0") != 2:
            continue
        commit, address, action = row.split("\0")
        is_own_copy = action.startswith(_COPYING) and address.lower() == own_address.lower()
        if action.startswith(_MAKING) or is_own_copy:
            made.add(CommitId(commit))
    return made
