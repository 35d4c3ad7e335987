"""Lists a writer's commits, and reads their subjects, files and times."""

import os
from collections.abc import Sequence

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath

_MAX_COMMITS = 500


def commits_mentioning(
    repo: Repo, text: str, after: CommitId | None, tip: CommitId
) -> list[CommitId]:
    """Return the commits in `after..tip` whose message holds `text`, oldest first."""
    return _matching_commits(repo, [f"--grep={text}"], after, tip)


def commits_by_author(
    repo: Repo, author: str, since: str, after: CommitId | None, tip: CommitId
) -> list[CommitId]:
    """Return an author's commits in `after..tip`, from the time `since` on, oldest first."""
    return _matching_commits(repo, [f"--author={author}", f"--since={since}"], after, tip)


def _matching_commits(
    repo: Repo, conditions: list[str], after: CommitId | None, tip: CommitId
) -> list[CommitId]:
    options = ("--reverse", "--no-merges", f"-{_MAX_COMMITS}", "--fixed-strings")
    span = f"{after}..{tip}" if after else tip
    listed = repo.git("rev-list", *options, *conditions, span, "--", check=False)
    return [CommitId(commit) for commit in listed.text.split()]


def commit_subjects(repo: Repo, commits: Sequence[CommitId]) -> dict[CommitId, str]:
    """Return the first line of each commit's message, in the order given."""
    if not commits:
        return {}
    options = ("--no-walk=unsorted", "--format=%x00%H %s", "--no-commit-header", "--encoding=UTF-8")
    listed = repo.git("rev-list", "--stdin", *options, stdin=_one_a_line(commits))
    subjects = {}
    for entry in listed.out.decode(errors="replace").split("\0")[1:]:
        commit, _, subject = entry.partition(" ")
        subjects[CommitId(commit)] = subject
    return subjects


def paths_changed_by(repo: Repo, commits: Sequence[CommitId]) -> set[RepoPath]:
    """Return every file that one of `commits` added, changed or deleted."""
    if not commits:
        return set()
    options = ("-r", "-z", "--root", "--name-only", "--no-commit-id")
    listed = repo.git("diff-tree", "--stdin", *options, stdin=_one_a_line(commits))
    return {RepoPath(path) for path in os.fsdecode(listed.out).split("\0")[:-1]}


def commit_timestamp(repo: Repo, commit: CommitId) -> int:
    """Return when a commit was made, in seconds since 1970."""
    return int(repo.git("rev-list", "-1", "--timestamp", commit, "--").text.split()[0])


def _one_a_line(commits: Sequence[CommitId]) -> bytes:
    return "".join(f"{commit}\n" for commit in commits).encode()
