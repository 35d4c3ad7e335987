"""Which commits are in this clone, and which of them lead to another commit."""

from collections.abc import Collection, Iterable

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, is_hash

# In a partial clone, git would otherwise ask the remote for each commit that it lacks.
_LIST_OFFLINE = ("rev-list", "--ignore-missing", "--missing=allow-any", "--stdin")


def present_commits(repo: Repo, commits: Collection[CommitId]) -> set[CommitId]:
    """Those of `commits` that this clone has. They may be any text, and nothing is fetched."""
    return _listed(repo, list(filter(is_hash, commits)), "--no-walk").intersection(commits)


def commits_outside(repo: Repo, commits: Collection[CommitId], tip: CommitId) -> set[CommitId]:
    """Those of `commits` that are here, but not in the history of `tip`."""
    return _listed(repo, [*commits, f"^{tip}"]).intersection(commits)


def recent_commits(repo: Repo, tip: CommitId, count: int) -> list[CommitId]:
    listing = repo.git("rev-list", f"-{count}", tip, "--", env={"GIT_FLUSH": "0"})
    return [CommitId(commit) for commit in listing.text.split()]


def branch_tips(repo: Repo) -> dict[str, list[CommitId]]:
    """The commits that each branch name stands for, here and on every remote."""
    tips: dict[str, list[CommitId]] = {}
    for ref, commit in repo.refs("refs/heads/", "refs/remotes/").items():
        prefix_parts = 2 if ref.startswith("refs/heads/") else 3
        tips.setdefault(ref.split("/", prefix_parts)[-1], []).append(CommitId(commit))
    return tips


def author_times(repo: Repo, revisions: str) -> list[int]:
    """When each commit of a range was first written, in seconds. A rebase keeps these."""
    listing = repo.git("rev-list", "--no-commit-header", "--format=%at", revisions, "--")
    return [int(seconds) for seconds in listing.text.split()]


def commits_in(repo: Repo, revisions: Iterable[str]) -> list[CommitId] | None:
    """The commits of a range as the user typed it, children first. None if it is no range."""
    walk = repo.git("rev-list", "--topo-order", "--end-of-options", *revisions, "--", check=False)
    return None if walk.code else [CommitId(commit) for commit in walk.text.split()]


def _listed(repo: Repo, names: Collection[str], *options: str) -> set[CommitId]:
    asked = "".join(f"{name}\n" for name in names).encode()
    listing = repo.git(*_LIST_OFFLINE, *options, stdin=asked, check=False)
    return {CommitId(commit) for commit in listing.text.split()}
