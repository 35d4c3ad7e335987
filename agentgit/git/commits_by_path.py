"""Lists the commits that changed each file."""

import os
from collections import defaultdict

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath


def commits_by_path(repo: Repo) -> dict[RepoPath, list[CommitId]]:
    """Returns each file's commits on any branch or tag, oldest first. Merges are left out."""
    tips = ["--branches", "--remotes", "--tags", *(["HEAD"] if repo.resolve("HEAD") else [])]
    history = repo.git("rev-list", "--reverse", "--no-merges", *tips, "--").out
    options = ("--stdin", "-r", "-z", "--root", "--no-renames", "--raw")
    words = iter(os.fsdecode(repo.git("diff-tree", *options, stdin=history).out).split("\0"))
    found: dict[RepoPath, list[CommitId]] = defaultdict(list)
    commit = CommitId("")
    for word in words:
        if word.startswith(":"):
            found[RepoPath(next(words))].append(commit)
        else:
            commit = CommitId(word)
    return dict(found)
