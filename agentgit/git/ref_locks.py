"""Finds the lock files that a killed git leaves beside refs, where they block every update."""

import os
import time
from contextlib import suppress
from glob import glob

from agentgit.git.repo import Repo

_LONGEST_UPDATE_S = 10


def abandoned_ref_locks(repo: Repo, ref_folders: str) -> list[str]:
    """Returns the old locks under `ref_folders`, a glob, as paths from the common git folder."""
    abandoned = []
    for name in glob(f"{ref_folders}/**/*.lock", root_dir=repo.common_dir, recursive=True):
        with suppress(FileNotFoundError):  # a living git has just let go of it
            locked_at = os.stat(os.path.join(repo.common_dir, name)).st_mtime
            if time.time() - locked_at > _LONGEST_UPDATE_S:
                abandoned.append(name)
    return abandoned
