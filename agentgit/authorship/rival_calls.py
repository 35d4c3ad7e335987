"""Other sessions' tool calls that ran in this worktree at the same time as a shell command."""

import glob
import json
import os
import time
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from agentgit.authorship.hook_state import CALLS, PRIVATE_MODE, HookState
from agentgit.model.ids import RepoPath
from agentgit.system.files import read_state, write_atomically

_FINISHED = "finished"  # a folder of a session: its commands that ended while another's ran
_LONGEST_CALL_NS = 600 * 10**9  # one begun earlier was refused, or its client was killed
_KEPT_S = 24 * 3600


class Rival(NamedTuple):
    names: Collection[str]  # the words of the call that may be a file's name, without its folder
    paths: Collection[str] | None  # all that it may have changed; None if that is not known yet

    def may_have_changed(self, path: RepoPath) -> bool:
        return self.paths is None or path in self.paths


def rivals_since(state: HookState, start_ns: int) -> list[Rival]:
    """Returns the calls that are running, and the commands that have ended since `start_ns`."""
    rivals = []
    for file in _files_of_others(state, CALLS):
        call = read_state(file)
        if start_ns - call.get("time", 0) > _LONGEST_CALL_NS:
            continue
        if "names" in call:
            rivals.append(Rival(call["names"], None))
        else:  # an editing tool
            rivals.append(Rival(list(map(os.path.basename, call["copies"])), call["copies"]))
    for file in _files_of_others(state, _FINISHED):
        call = read_state(file)
        if call.get("time", 0) >= start_ns:
            rivals.append(Rival(call["names"], call["paths"]))
    return rivals


def note_finished(state: HookState, call_id: str, names: list[str], paths: list[RepoPath]) -> None:
    """Tells the calls that are still running which files changed while this command ran."""
    if not paths or not _files_of_others(state, CALLS):
        return
    call = {"time": time.time_ns(), "names": names, "paths": paths}
    write_atomically(state.file(_FINISHED, call_id), json.dumps(call).encode(), PRIVATE_MODE)
    for earlier in os.scandir(state.file(_FINISHED)):
        with suppress(FileNotFoundError):
            if time.time() - earlier.stat().st_mtime > _KEPT_S:
                os.unlink(earlier.path)


def _files_of_others(state: HookState, folder: str) -> list[str]:
    all_sessions = glob.escape(os.path.dirname(state.folder))
    files = glob.glob(os.path.join(all_sessions, "*", folder, "*"))
    return [file for file in files if not file.startswith(state.folder)]
