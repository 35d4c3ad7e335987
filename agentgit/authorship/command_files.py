"""Finds the working files that a shell command's words name."""

import glob
import os

from agentgit.authorship.working_files import repository_paths
from agentgit.git.repo import Repo
from agentgit.model.ids import RepoPath

_MAX_WORDS = 200


def files_named_by(repo: Repo, folder: str, words: list[str]) -> list[RepoPath]:
    """Returns the files that exist among a command's words. A `*` in a file's name is expanded."""
    names = words[:_MAX_WORDS]
    for word in words[:_MAX_WORDS]:
        parent, name = os.path.split(word)
        if "*" in name:
            pattern = os.path.join(glob.escape(parent), name)
            names += glob.glob(pattern, root_dir=folder)[:_MAX_WORDS]
    files = (os.path.join(folder, name) for name in names)
    return repository_paths(repo, filter(os.path.isfile, files))
