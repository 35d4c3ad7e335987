"""Deletes what the hooks kept for sessions that ended long ago."""

import os
import shutil
import time

from agentgit.authorship.hook_state import HookState

_KEPT_S = 30 * 24 * 3600


def forget_old_sessions(state: HookState) -> None:
    """Deletes the folders beside this session's that have not changed for a month."""
    for other in os.scandir(os.path.dirname(state.folder)):
        if other.is_dir() and time.time() - other.stat().st_mtime > _KEPT_S:
            shutil.rmtree(other.path, ignore_errors=True)
