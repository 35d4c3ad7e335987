"""Questions about the history of a ref, as the store asks them."""

import os
from collections.abc import Collection

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId


def first_parent_history(repo: Repo, tip: CommitId) -> list[CommitId]:
    """The commits that lead to `tip` by first parents, oldest first."""
    return _list_commits(repo, "--first-parent", "--reverse", tip, "--")


def latest_changes(repo: Repo, tip: CommitId, path: str, limit: int) -> list[CommitId]:
    """Up to `limit` commits that changed `path`, newest first."""
    return _list_commits(repo, f"-{limit}", tip, "--", path)


def is_cut_short(repo: Repo, tips: Collection[CommitId]) -> bool:
    """Whether a shallow fetch has left out part of the history of `tips`."""
    if not tips:
        return False
    try:
        with open(os.path.join(repo.common_dir, "shallow")) as file:
            shallow_ends = set(file.read().split())
    except FileNotFoundError:
        return False
    return not shallow_ends.isdisjoint(_list_commits(repo, "--max-parents=0", *tips, "--"))


def _list_commits(repo: Repo, *arguments: str) -> list[CommitId]:
    return [CommitId(commit) for commit in repo.git("rev-list", *arguments).text.split()]
