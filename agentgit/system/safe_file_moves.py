"""Moves files so that a kill at any moment leaves each one whole, somewhere.

Nothing here follows a symbolic link. `shutil` would do the copying and deleting, but every commit
loads this module, and `shutil` loads three compression libraries.
"""

import errno
import os
import stat
from contextlib import suppress

from agentgit.system.durable_files import flush
from agentgit.system.files import remove

_CHUNK = 1 << 20


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def is_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def permissions(path: str) -> int:
    return stat.S_IMODE(os.lstat(path).st_mode)


def are_identical(one: str, other: str) -> bool:
    """Whether both are files, or both links, with the same content and mode."""
    try:
        first = os.lstat(one)
        second = os.lstat(other)
    except (FileNotFoundError, NotADirectoryError):
        return False
    if first.st_mode != second.st_mode or first.st_size != second.st_size:
        return False
    if stat.S_ISLNK(first.st_mode):
        return os.readlink(one) == os.readlink(other)
    if not stat.S_ISREG(first.st_mode):
        return False
    # Not `filecmp`, which remembers its answers by size and time, and so can miss a quick save.
    with open(one, "rb") as left, open(other, "rb") as right:
        while (chunk := left.read(_CHUNK)) == right.read(_CHUNK):
            if not chunk:
                return True
    return False


def copy(source: str, target: str) -> None:
    """Copy a file, link or folder, with its modes. `target` must not exist."""
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
        return
    if os.path.isdir(source):
        os.mkdir(target)
        for name in os.listdir(source):
            copy(os.path.join(source, name), os.path.join(target, name))
    else:
        with open(source, "rb") as original, open(target, "xb") as duplicate:
            while chunk := original.read(_CHUNK):
                duplicate.write(chunk)
    os.chmod(target, permissions(source))


def flush_to_disk(path: str) -> None:
    """Make a file's content, or a folder's list of names, survive a loss of power."""
    if is_file(path) or is_folder(path):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)


def delete(path: str) -> None:
    """Delete a file, link or folder, if there is one."""
    if is_folder(path):
        for name in os.listdir(path):
            delete(os.path.join(path, name))
        os.rmdir(path)
    else:
        remove(path)


def remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)


def draft_path(target: str) -> str:
    """Return where a copy from another file system is written before it is named `target`."""
    return os.path.join(os.path.dirname(target), ".agentgit-draft")


def move_if_free(source: str, target: str) -> bool:
    """Move `source` unless `target` exists, keeping its inode if possible. Return if it moved."""
    try:
        return _rename_if_free(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:  # a linked worktree may be on another disk
            raise
    draft = draft_path(target)
    try:
        delete(draft)
        copy(source, draft)
        flush_to_disk(draft)
        moved = _rename_if_free(draft, target)
    finally:
        delete(draft)
    if moved:
        delete(source)
    return moved


def move_away(source: str, target: str) -> None:
    """Move whatever has the name `source` at this instant, to a name that nobody else uses."""
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        move_if_free(source, target)


def _rename_if_free(source: str, target: str) -> bool:
    try:
        os.link(source, target, follow_symlinks=False)  # unlike a rename, it never replaces
    except FileExistsError:
        return False
    except OSError:  # a folder, or a file system with no hard links
        if os.path.lexists(target):
            return False
        os.rename(source, target)
    else:
        os.unlink(source)
    return True
