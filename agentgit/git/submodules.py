"""The repositories nested in this one."""

import os

from agentgit.git.objects import fields
from agentgit.git.repo import Repo

_SUBMODULE_MODE = b"160000"


def checked_out_submodules(repo: Repo) -> list[str]:
    """The folder of each submodule that is checked out, one level deep."""
    if repo.root is None:
        return []
    folders = []
    for row in fields(repo.start("ls-files", "--stage", "-z")):
        if not row.startswith(_SUBMODULE_MODE):
            continue
        folder = os.path.join(repo.root, os.fsdecode(row.partition(b"\t")[2]))
        # One with a merge conflict is listed several times.
        if folder not in folders and os.path.exists(os.path.join(folder, ".git")):
            folders.append(folder)
    return folders
