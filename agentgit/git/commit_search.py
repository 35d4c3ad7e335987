"""Searches all of history for commits, by their parent or their message, and counts them."""

from agentgit.git.commit_listing import paths_changed_by
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath


def children_by_parent(repo: Repo) -> dict[CommitId, list[CommitId]]:
    """Returns the commits made on top of each commit, on any branch or tag. Merges are left out."""
    tips = ("--branches", "--remotes", "--tags", "HEAD")
    listing = repo.git("rev-list", "--parents", "--no-merges", *tips, "--", check=False).text
    children: dict[CommitId, list[CommitId]] = {}
    for row in listing.splitlines():
        child, _, parent = row.partition(" ")
        children.setdefault(CommitId(parent), []).append(CommitId(child))
    return children


def messages_mentioning(repo: Repo, text: str, skipped_branch: str) -> dict[CommitId, str]:
    """Returns each message that holds `text` in any case, on any tag or other branch."""
    exclusion = f"--exclude=*{skipped_branch}"
    tips = [exclusion, "--branches", exclusion, "--remotes", "--tags"]
    if repo.resolve("HEAD"):
        tips.append("HEAD")
    options = ("-i", "-F", f"--grep={text}", "--format=%x00%B%x00", "--encoding=UTF-8")
    parts = repo.git("rev-list", *options, *tips, "--").text.split("\0")
    messages = {}
    for header, message in zip(parts[::2], parts[1::2], strict=False):
        messages[CommitId(header.split()[-1])] = message
    return messages


def files_changed_under_trailer(repo: Repo, tip: CommitId, trailer: str) -> set[RepoPath]:
    """Returns the files changed by those commits, up to `tip`, that have this trailer."""
    commits = repo.git("rev-list", f"--grep=^{trailer}:", tip, "--").text.split()
    return paths_changed_by(repo, [CommitId(commit) for commit in commits])


def count_commits(repo: Repo, tip: CommitId, excluded: CommitId | None) -> int:
    """Counts the commits that `tip` has in its history and `excluded` does not."""
    revisions = [tip, f"^{excluded}"] if excluded else [tip]
    return int(repo.git("rev-list", "--count", *revisions, "--").text)
