"""What the `git commit` that runs a hook is doing."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgit.git.repo import Repo

# The prepare-commit-msg shim leaves this private file when the lines come from other commits.
BORROWED = "borrowed"


def is_merging(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))


def head_moves(repo: Repo, count: int) -> list[tuple[str, str]]:
    """Each commit that HEAD last moved to, and how, latest first. There may be no reflog."""
    shape = ("--walk-reflogs", f"-{count}", "--no-show-signature", "--format=%H %gs")
    rows = repo.git("log", *shape, "HEAD", "--", check=False).text.split("\n")
    return [(commit, how) for commit, _, how in (row.partition(" ") for row in rows if row)]


def undone_by_reset(moves: Sequence[tuple[str, str]]) -> str | None:
    """The commit that HEAD left, if the first of `moves` was a reset."""
    if len(moves) < 2:
        return None
    (reached, how), (left, _) = moves[:2]
    return left if how.startswith("reset:") and left != reached else None
