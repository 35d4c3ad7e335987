"""Packing loose objects in the background.

`git gc --auto` alone will not do. Publishing leaves each append's commit unreachable, and gc before
git 2.41 keeps such objects loose for two weeks, then complains of their number.
"""

from __future__ import annotations

import os
import time

from agentgit.system.process import spawn_orphan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.git.repo import Repo

_SAMPLE, _DUE_AT = "17", 8  # one folder of the 256, as git samples: about 2,000 loose objects
_PAUSE_S = 60
_STEPS = (
    "git maintenance run --task=loose-objects && git prune-packed && git maintenance run --auto"
)


def is_due(repo: Repo) -> bool:
    if not repo.flag("maintenance.auto", True) or repo.setting("gc.auto") == "0":
        return False
    sample = os.path.join(repo.common_dir, "objects", _SAMPLE)
    return os.path.isdir(sample) and len(os.listdir(sample)) >= _DUE_AT


def pack_when_due(repo: Repo, stamp: str) -> None:
    """Start packing if it is time, and do not wait. The file `stamp` notes the last start."""
    try:
        if not is_due(repo):
            return
        if os.path.exists(stamp) and abs(time.time() - os.stat(stamp).st_mtime) < _PAUSE_S:
            return
        with open(stamp, "wb"):
            pass
        env = {name: value for name, value in repo.env.items() if name != "GIT_INDEX_FILE"}
        spawn_orphan(["sh", "-c", f'cd "$0" && {_STEPS}', repo.root or repo.cwd], env)
    except OSError:  # the write that called us is done, and the next will try again
        pass
