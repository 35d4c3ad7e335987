"""The private log of agents' edits in this worktree. Writing to it is quick enough for a hook.

An entry holds one file before and after an edit. It is *waiting* until `settle_edits` has made
records of it. It is then *settled*, and kept for a day, since a later edit may change the lines
around it, and its anchors must then be made again.

An entry is a file named `TIME.SESSION_KEY.RANDOM.STATE`. It holds a line of JSON, and then the
two versions. Earlier releases leave such files behind, so the format must stay readable.
"""

import json
import os
import time
from typing import NamedTuple

from agentgit.git.repo import Head
from agentgit.model.ids import RepoPath
from agentgit.system.files import write_atomically
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer

_FOLDER = "edits"
_WAITING = "waiting"
_SETTLED = "settled"
_PRIVATE_MODE = 0o600
_WRITER_FIELDS = ("author", "agent", "runtime", "session", "model")


class LoggedEdit(NamedTuple):
    """One edit of one file."""

    path: RepoPath
    old: bytes
    new: bytes
    head: Head  # what was checked out
    writer: Writer


class Entry(NamedTuple):
    """What the name of an entry's file says."""

    file: str
    time_ns: int
    session_key: str
    is_waiting: bool

    def read(self) -> LoggedEdit | None:
        """Returns the edit, or None if the entry is damaged or gone."""
        try:
            with open(self.file, "rb") as file:
                header = json.loads(file.readline())
                old = file.read(header["sizes"][0])
                new = file.read()
            if [len(old), len(new)] != header["sizes"]:
                return None
            head = Head(header["head"], header["branch"])
            return LoggedEdit(RepoPath(header["path"]), old, new, head, Writer(**header["writer"]))
        except (OSError, ValueError, LookupError, TypeError):
            return None


def entries(workspace: Workspace) -> list[Entry]:
    """Returns all entries, oldest first."""
    folder = workspace.worktree_file(_FOLDER)
    if not os.path.isdir(folder):
        return []
    found = []
    for name in sorted(os.listdir(folder)):
        match name.split("."):
            case [time_ns, session_key, _, state] if time_ns.isdecimal():
                file = os.path.join(folder, name)
                found.append(Entry(file, int(time_ns), session_key, state == _WAITING))
    return found


def count_waiting(workspace: Workspace) -> int:
    return sum(entry.is_waiting for entry in entries(workspace))


def add_waiting(workspace: Workspace, session_key: str, edit: LoggedEdit) -> None:
    _write(workspace, edit, time.time_ns(), session_key, _WAITING)


def add_settled(workspace: Workspace, session_key: str, edit: LoggedEdit, time_ns: int) -> None:
    """Adds an entry that sums up settled edits, of which the last was made at `time_ns`."""
    _write(workspace, edit, time_ns, session_key, _SETTLED)


def _write(
    workspace: Workspace, edit: LoggedEdit, time_ns: int, session_key: str, state: str
) -> None:
    header = {
        "path": edit.path,
        "head": edit.head.commit,
        "branch": edit.head.branch,
        "writer": {name: getattr(edit.writer, name) for name in _WRITER_FIELDS},
        "sizes": [len(edit.old), len(edit.new)],
    }
    name = f"{time_ns:020}.{session_key}.{os.urandom(3).hex()}.{state}"
    data = json.dumps(header).encode() + b"\n" + edit.old + edit.new
    write_atomically(workspace.worktree_file(_FOLDER, name), data, _PRIVATE_MODE)
