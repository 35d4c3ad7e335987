"""Writing files so that they survive a loss of power."""

import fcntl
import os
import sys
from collections.abc import Iterable

from agentgit.system.files import remove


def flush(descriptor: int) -> None:
    """Wait until an open file, or a folder's list of names, is on the disk."""
    if sys.platform == "darwin":  # there, fsync leaves the data in the drive's own cache
        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError:  # network file systems do not have it
            pass
    os.fsync(descriptor)


def append_durably(path: str, parts: Iterable[bytes]) -> None:
    """Add to the end of a file, which is made if need be."""
    is_new = not os.path.exists(path)
    if is_new:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab") as file:
        file.writelines(parts)
        file.flush()
        flush(file.fileno())
    if is_new:
        _flush_folder_of(path)


def replace_durably(path: str, parts: Iterable[bytes]) -> None:
    """Replace a file all at once. Call it under a lock.

    The draft's name is fixed, so that one left by a kill is gone after the next call.
    """
    draft = f"{path}.draft"
    remove(draft)
    try:
        append_durably(draft, parts)
        os.replace(draft, path)
    finally:
        remove(draft)
    _flush_folder_of(path)


def _flush_folder_of(path: str) -> None:
    descriptor = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        flush(descriptor)
    finally:
        os.close(descriptor)
