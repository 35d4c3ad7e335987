"""Asks git which files it ignores."""

import os
from collections.abc import Sequence

from agentgit.git.repo import Repo
from agentgit.model.ids import RepoPath


def not_ignored(repo: Repo, paths: Sequence[RepoPath]) -> list[RepoPath]:
    """Returns the paths that git does not ignore.

    If git cannot tell, it returns none, since ignored files are where secrets are kept.
    """
    # The leading `./` keeps a name that starts with a colon from being read as pathspec magic.
    listing = os.fsencode("".join(f"./{path}\0" for path in paths))
    command = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
    done = repo.git(*command, stdin=listing, check=False)
    if done.code not in (0, 1):
        return []
    ignored = set(os.fsdecode(done.out).split("\0"))
    return [path for path in paths if f"./{path}" not in ignored]


def is_ignored(repo: Repo, path: RepoPath) -> bool:
    """False also where git cannot tell, as for a file in a submodule or a bare repository."""
    command = ("--no-literal-pathspecs", "check-ignore", "-q", f"./{path}")
    return not repo.git(*command, check=False).code
