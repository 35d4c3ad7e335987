"""Asks git whether it ignores one file."""

from agentgit.git.repo import Repo
from agentgit.model.ids import RepoPath


def is_ignored(repo: Repo, path: RepoPath) -> bool:
    """False also where git cannot tell, as for a file in a submodule or a bare repository."""
    command = ("--no-literal-pathspecs", "check-ignore", "-q", f"./{path}")
    return not repo.git(*command, check=False).code
