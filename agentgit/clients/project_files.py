"""Changing several of a project's files together: every one, or none."""

from __future__ import annotations

import contextlib
import os
import stat
from typing import NamedTuple, TypeVar

from agentgit.authorship.edit_watch import not_ignored
from agentgit.clients.settings_file import SettingsFile, TextFile, stored_bytes
from agentgit.errors import AgentGitError, CollisionError
from agentgit.system.files import remove, write_atomically
from agentgit.workspace.workspace import Workspace

_File = TypeVar("_File", bound=TextFile)


class Change(NamedTuple):
    """A file's bytes; None where there is no file."""

    before: bytes | None
    after: bytes | None

    @property
    def verb(self) -> str:
        return "create" if self.before is None else "remove" if self.after is None else "update"


Changes = dict[str, Change]  # by path from the top of the project


class ProjectFiles:
    """Files that are opened when first asked for, and changed only in memory."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._opened: dict[tuple[str, type], TextFile] = {}

    def text(self, name: str) -> TextFile:
        return self._open(name, TextFile)

    def settings(self, name: str) -> SettingsFile:
        return self._open(name, SettingsFile)

    def changes(self) -> Changes:
        each = {file.name: Change(file.original, file.render()) for file in self._opened.values()}
        return {name: change for name, change in each.items() if change.before != change.after}

    def _open(self, name: str, kind: type[_File]) -> _File:
        path = os.path.join(self._root, name)
        key = os.path.realpath(path), kind  # two names may be links to one file
        if not isinstance(file := self._opened.get(key), kind):
            file = self._opened[key] = kind(path, name)
        return file


def write_all(workspace: Workspace, changes: Changes, dry_run: bool = False) -> None:
    """Each file is replaced atomically, through any link. A failure puts the others back."""
    root = workspace.repo.worktree()
    targets = {name: os.path.realpath(os.path.join(root, name)) for name in changes}
    for name, target in targets.items():
        if os.path.commonpath([root, target]) != root:
            raise AgentGitError(f"{name} links outside the project; make it a real file")
    if not dry_run:
        workspace.require_writable()
        with contextlib.ExitStack() as undo:
            for name, (before, after) in changes.items():
                if stored_bytes(targets[name], name) != before:
                    raise AgentGitError(f"{name} changed while it was being edited; try again")
                _write(root, name, after)
                undo.callback(_write, root, name, before)
                if stored_bytes(targets[name], name) != after:
                    raise CollisionError(f"{name} did not read back as written; try again")
            undo.pop_all()
    kept = [os.path.relpath(targets[n], root) for n in changes if changes[n].after is not None]
    if ignored := sorted(set(kept).difference(not_ignored(workspace.repo, kept))):
        workspace.warn(f"git ignores {', '.join(ignored)}; to share with your team, `git add -f`")


def _write(root: str, name: str, data: bytes | None) -> None:
    path = os.path.realpath(os.path.join(root, name))
    try:
        if data is None:
            remove(path)
            with contextlib.suppress(OSError):  # the folder holds other files
                while name := os.path.dirname(name):
                    os.rmdir(os.path.join(root, name))
        elif os.path.exists(path):
            mode = stat.S_IMODE(os.stat(path).st_mode)
            write_atomically(path, data, mode)
            os.chmod(path, mode)  # the umask may have narrowed it
        else:
            write_atomically(path, data)
    except OSError as error:
        cause = f"{error.filename} is not a folder" if isinstance(error, FileExistsError) else None
        raise AgentGitError(
            f"cannot write {name}: {cause or error.strerror}; mend that and try again"
        ) from None
