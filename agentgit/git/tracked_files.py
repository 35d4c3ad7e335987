"""Asks git which files it tracks."""

from agentgit.git.repo import Repo
from agentgit.model.ids import RepoPath


def is_tracked(repo: Repo, path: RepoPath) -> bool:
    """Tells whether git's index holds this file."""
    return bool(repo.git("ls-files", "--", path).out)
