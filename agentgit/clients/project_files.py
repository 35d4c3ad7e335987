"""Changes several of a project's files together: every one, or none."""

import contextlib
import os
import stat
from typing import NamedTuple, TypeVar

from agentgit.clients.settings_file import SettingsFile, TextFile, stored_bytes
from agentgit.errors import AgentGitError, CollisionError
from agentgit.git.ignored_files import not_ignored
from agentgit.git.links import follow_links
from agentgit.git.repo import Repo
from agentgit.model.ids import RepoPath
from agentgit.system.files import remove, write_atomically
from agentgit.workspace.workspace import Workspace

_File = TypeVar("_File", bound=TextFile)


class Change(NamedTuple):
    """A file's bytes before and after a change. None means that there is no file."""

    before: bytes | None
    after: bytes | None

    @property
    def verb(self) -> str:
        if self.before is None:
            return "create"
        return "remove" if self.after is None else "update"


Changes = dict[str, Change]  # by path from the top of the project


class ProjectFiles:
    """Files that are opened when first asked for, and changed only in memory."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._root = repo.worktree()
        self._opened: dict[tuple[str, type], TextFile] = {}

    def text(self, name: str) -> TextFile:
        return self._open(name, TextFile)

    def settings(self, name: str) -> SettingsFile:
        return self._open(name, SettingsFile)

    def changes(self) -> Changes:
        """Returns what would have to be written. It leaves out the files that are as they were."""
        changes = {}
        for file in self._opened.values():
            rendered = file.render()
            if rendered != file.original:
                changes[file.name] = Change(file.original, rendered)
        return changes

    def _open(self, name: str, kind: type[_File]) -> _File:
        named = os.path.join(self._root, name)
        path = follow_links(self._repo, named)
        if path != named:  # writing to the file that stands for a link would break the link
            name = os.path.relpath(path, self._root)
        key = os.path.realpath(path), kind  # two names may be links to one file
        file = self._opened.get(key)
        if not isinstance(file, kind):
            file = kind(path, name)
            self._opened[key] = file
        return file


def write_all(workspace: Workspace, changes: Changes, dry_run: bool = False) -> None:
    """Replaces each file atomically, through any link. A failure puts the others back."""
    root = workspace.repo.worktree()
    for name in changes:
        if os.path.commonpath([root, _real_path(root, name)]) != root:
            raise AgentGitError(f"{name} links outside the project; make it a real file")
    if not dry_run:
        workspace.require_writable()
        _write_or_undo(root, changes)
    _warn_of_ignored(workspace, changes)


def _real_path(root: str, name: str) -> str:
    return os.path.realpath(os.path.join(root, name))


def _write_or_undo(root: str, changes: Changes) -> None:
    with contextlib.ExitStack() as undo:
        for name, change in changes.items():
            path = _real_path(root, name)
            if stored_bytes(path, name) != change.before:
                raise AgentGitError(f"{name} changed while it was being edited; try again")
            _write(root, name, change.after)
            undo.callback(_write, root, name, change.before)
            if stored_bytes(path, name) != change.after:
                raise CollisionError(f"{name} did not read back as written; try again")
        undo.pop_all()


def _warn_of_ignored(workspace: Workspace, changes: Changes) -> None:
    root = workspace.repo.worktree()
    written = [
        RepoPath(os.path.relpath(_real_path(root, name), root))
        for name, change in changes.items()
        if change.after is not None
    ]
    ignored = sorted(set(written).difference(not_ignored(workspace.repo, written)))
    if ignored:
        workspace.warn(f"git ignores {', '.join(ignored)}; to share with your team, `git add -f`")


def _write(root: str, name: str, data: bytes | None) -> None:
    """Writes a file and keeps its mode. With no `data`, it removes the file."""
    path = _real_path(root, name)
    try:
        if data is None:
            remove(path)
            _remove_empty_parents(root, name)
        elif os.path.exists(path):
            mode = stat.S_IMODE(os.stat(path).st_mode)
            write_atomically(path, data, mode)
            os.chmod(path, mode)  # the umask may have narrowed it
        else:
            write_atomically(path, data)
    except OSError as error:
        cause = error.strerror
        if isinstance(error, FileExistsError):
            cause = f"{error.filename} is not a folder"
        raise AgentGitError(f"cannot write {name}: {cause}; mend that and try again") from None


def _remove_empty_parents(root: str, name: str) -> None:
    folder = os.path.dirname(name)
    with contextlib.suppress(OSError):  # the folder holds other files
        while folder:
            os.rmdir(os.path.join(root, folder))
            folder = os.path.dirname(folder)
