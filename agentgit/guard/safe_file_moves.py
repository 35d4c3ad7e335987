"""Moving working files so that a kill at any moment leaves each one whole, somewhere."""

from __future__ import annotations

import errno
import os
import stat

from agentgit.system.files import remove

_CHUNK = 1 << 20


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def is_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def permissions(path: str) -> int:
    return stat.S_IMODE(os.lstat(path).st_mode)


def alike(one: str, other: str) -> bool:
    """Whether both are files, or both links, with the same content and mode."""
    try:
        first, second = os.lstat(one), os.lstat(other)
    except (FileNotFoundError, NotADirectoryError):
        return False
    if (first.st_mode, first.st_size) != (second.st_mode, second.st_size):
        return False
    if stat.S_ISLNK(first.st_mode):
        return os.readlink(one) == os.readlink(other)
    if not stat.S_ISREG(first.st_mode):
        return False
    with open(one, "rb") as left, open(other, "rb") as right:
        while (chunk := left.read(_CHUNK)) == right.read(_CHUNK):
            if not chunk:
                return True
    return False


def copy(source: str, target: str) -> None:
    """Copy a file, link or folder, with its modes."""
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


def sync(path: str) -> None:
    if is_file(path) or is_folder(path):
        fd = os.open(path, os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)


def delete(path: str) -> None:
    if is_folder(path):
        for name in os.listdir(path):
            delete(os.path.join(path, name))
        os.rmdir(path)
    else:
        remove(path)


def draft_of(target: str) -> str:
    """Where a copy from another file system grows before it takes the name `target`."""
    return os.path.join(os.path.dirname(target), ".agentgit-draft")


def move(source: str, target: str) -> bool:
    """Give `source` the name `target`, unless something has it. It keeps its inode if it can."""
    try:
        return _rename_if_free(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:  # a linked worktree may be on another disk
            raise
    draft = draft_of(target)
    try:
        delete(draft)
        copy(source, draft)
        sync(draft)
        moved = _rename_if_free(draft, target)
    finally:
        delete(draft)
    if moved:
        delete(source)
    return moved


def take(source: str, target: str) -> None:
    """Move away whatever has the name `source` at this instant, to a name of our own."""
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        move(source, target)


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


def remove_if_empty(folder: str) -> None:
    try:  # noqa: SIM105 - contextlib is slow to import
        os.rmdir(folder)
    except OSError:
        pass
