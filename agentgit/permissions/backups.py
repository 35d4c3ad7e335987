"""Keeps copies of the clients' files as they were before each of the last ten changes."""

import os
import shutil

from blake3 import blake3

from agentgit.clients.project_files import Changes
from agentgit.system.files import read_state, write_atomically, write_state
from agentgit.workspace.workspace import Workspace

_MOST_KEPT = 10
_FOLDER = "permissions"
_MANIFEST = "manifest.json"


class Backup:
    """A folder of plain copies, taken before one change."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        # By file: the hash of what the change left in it, or None if it left no file.
        self._hashes_after = read_state(os.path.join(folder, _MANIFEST))

    @property
    def is_finished(self) -> bool:
        return bool(self._hashes_after)

    def covers(self, name: str) -> bool:
        """Tells whether the change touched this file."""
        return name in self._hashes_after

    def is_as_left(self, name: str, content: bytes | None) -> bool:
        """Tells whether the change touched this file, and left `content` in it."""
        return self.covers(name) and self._hashes_after[name] == _hash(content)

    def content_before(self, name: str) -> bytes | None:
        """Returns the copy of a file, or None if there was no such file."""
        try:
            with open(os.path.join(self._folder, name), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return None

    def discard(self) -> None:
        shutil.rmtree(self._folder)


def list_backups(workspace: Workspace) -> list[Backup]:
    """Returns the finished backups, oldest first."""
    top = workspace.worktree_file(_FOLDER)
    backups = (Backup(os.path.join(top, str(number))) for number in _backup_numbers(top))
    return [backup for backup in backups if backup.is_finished]


def take_backup(workspace: Workspace, changes: Changes) -> Backup:
    """Copies the files that `changes` are about to replace."""
    top = workspace.worktree_file(_FOLDER)
    number = max(_backup_numbers(top), default=0) + 1
    folder = os.path.join(top, str(number))
    for name, change in changes.items():
        if change.before is not None:
            write_atomically(os.path.join(folder, name), change.before, 0o600)  # it may hold keys
    hashes_after = {name: _hash(change.after) for name, change in changes.items()}
    write_state(os.path.join(folder, _MANIFEST), hashes_after)
    return Backup(folder)


def discard_old_backups(workspace: Workspace) -> None:
    for backup in list_backups(workspace)[:-_MOST_KEPT]:
        backup.discard()


def _backup_numbers(top: str) -> list[int]:
    names = os.listdir(top) if os.path.isdir(top) else []
    return sorted(int(name) for name in names if name.isdecimal())


def _hash(content: bytes | None) -> str | None:
    return None if content is None else blake3(content).hexdigest()
