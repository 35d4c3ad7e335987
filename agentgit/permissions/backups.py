"""Copies of the files as they were before each of the last ten changes."""

from __future__ import annotations

import os
import shutil

from blake3 import blake3

from agentgit.clients.project_files import Changes
from agentgit.system.files import read_state, write_atomically, write_state
from agentgit.workspace.workspace import Workspace

KEPT = 10
_MANIFEST = "manifest.json"


def digest(data: bytes | None) -> str | None:
    return None if data is None else blake3(data).hexdigest()


class Backup:
    """A folder of plain copies. `left` has a digest of what the change left in each file."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.left: dict[str, str | None] = read_state(os.path.join(folder, _MANIFEST))

    def before(self, name: str) -> bytes | None:
        try:
            with open(os.path.join(self.folder, name), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None

    def discard(self) -> None:
        shutil.rmtree(self.folder)


def _numbers(top: str) -> list[int]:
    names = os.listdir(top) if os.path.isdir(top) else []
    return sorted(int(name) for name in names if name.isdecimal())


def backups(workspace: Workspace) -> list[Backup]:
    """Oldest first. One with no manifest was never finished."""
    top = workspace.worktree_file("permissions")
    found = (Backup(os.path.join(top, str(number))) for number in _numbers(top))
    return [backup for backup in found if backup.left]


def take(workspace: Workspace, changes: Changes) -> Backup:
    top = workspace.worktree_file("permissions")
    folder = os.path.join(top, str(max(_numbers(top), default=0) + 1))
    for name, (before, _) in changes.items():
        if before is not None:  # settings may hold keys
            write_atomically(os.path.join(folder, name), before, 0o600)
    left = {name: digest(after) for name, (_, after) in changes.items()}
    write_state(os.path.join(folder, _MANIFEST), left)
    return Backup(folder)


def trim(workspace: Workspace) -> None:
    for backup in backups(workspace)[:-KEPT]:
        backup.discard()
