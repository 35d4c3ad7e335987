"""Packing loose objects.

`git gc --auto` alone will not do. Publishing leaves each append's commit unreachable, and gc before
git 2.41 keeps such objects loose for two weeks, then complains of their number.
"""

import os

from agentgit.git.repo import Repo

_SAMPLE_FOLDER = "17"  # one of the 256, as git samples
_DUE_AT = 8  # objects in that folder: about 2,000 in all


def packing_is_due(repo: Repo) -> bool:
    """Whether there are many loose objects, and `gc.auto` has not turned packing off."""
    if repo.setting("gc.auto") == "0":
        return False
    try:
        return len(os.listdir(os.path.join(repo.common_dir, "objects", _SAMPLE_FOLDER))) >= _DUE_AT
    except OSError:
        return False


def pack_loose_objects(repo: Repo) -> None:
    """Pack them, reachable or not, then let git do whatever other maintenance is due."""
    repo.git("maintenance", "run", "--task=loose-objects")
    repo.git("prune-packed")
    repo.git("maintenance", "run", "--auto")
