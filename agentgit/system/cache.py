"""The cache: files of answers that can be worked out again, and so can be deleted at any time."""

import marshal
import os
import sys
from contextlib import suppress
from typing import Any

from blake3 import blake3

from agentgit import __version__
from agentgit.system.files import remove, write_atomically

FOLDER = "cache"
MAX_BYTES = 256 << 20
_MAX_FILES = 2000
# To measure the folder is slow. It is done at a process's first write, and again after so much.
_BYTES_BETWEEN_CHECKS = 4 << 20
_WRITES_BETWEEN_CHECKS = 100
_CHECKSUM_BYTES = 16
_LAYOUT = 3  # raise it when the shape of any cached value changes

_bytes_until_check: dict[str, int] = {}  # by folder, for all the `Cache`s of this process


class Cache:
    """Each entry has a name, and a key that holds everything its value depends on.

    Keys and values are built-in types only, since `marshal` stores them: it reads several times
    faster than JSON. A damaged entry, or one from another release or Python, reads as missing.
    """

    def __init__(self, folder: str, writable: bool) -> None:
        self.folder = folder
        self.writable = writable

    def get(self, name: str, key: object) -> Any:
        """The value that was put under this name and an equal key, or else None."""
        try:
            with open(self._path(name), "rb") as file:
                checksum = file.read(_CHECKSUM_BYTES)
                data = file.read()
        except OSError:
            return None
        if checksum != _checksum(data):
            return None
        stored_key, value = marshal.loads(data)
        return marshal.loads(value) if stored_key == key else None

    def put(self, name: str, key: Any, value: Any) -> None:
        """Replace the entry. A failure only costs time, so it is passed over."""
        if not self.writable:
            return
        data = marshal.dumps((key, marshal.dumps(value)))  # so an outdated value is not unpacked
        with suppress(OSError):
            # Never the git folder itself: a background job may outlive its clone.
            for folder in (os.path.dirname(self.folder), self.folder):
                if not os.path.isdir(folder):
                    os.mkdir(folder)
            write_atomically(self._path(name), _checksum(data) + data)
            if _is_time_to_check(self.folder, len(data)):
                self._drop_oldest_if_full()

    def size(self, name: str) -> int:
        """The bytes that an entry takes; 0 if there is none."""
        try:
            return os.path.getsize(self._path(name))
        except OSError:
            return 0

    def discard(self, name: str) -> None:
        remove(self._path(name))

    def _path(self, name: str) -> str:
        """The first word of the name stays readable, for whoever looks into the folder."""
        hashed = blake3(name.encode(errors="surrogatepass")).hexdigest(10)
        return os.path.join(self.folder, f"{name.partition(' ')[0]}-{hashed}")

    def _drop_oldest_if_full(self) -> None:
        entries = list(os.scandir(self.folder))
        if len(entries) > _MAX_FILES or sum(e.stat().st_size for e in entries) > MAX_BYTES:
            entries.sort(key=lambda entry: entry.stat().st_mtime)
            for entry in entries[: len(entries) // 2]:
                remove(entry.path)


def _is_time_to_check(folder: str, written: int) -> bool:
    counted = max(written, _BYTES_BETWEEN_CHECKS // _WRITES_BETWEEN_CHECKS)
    left = _bytes_until_check.get(folder, 0) - counted
    _bytes_until_check[folder] = _BYTES_BETWEEN_CHECKS if left < 0 else left
    return left < 0


def _checksum(data: bytes) -> bytes:
    hasher = blake3(f"{sys.version} {__version__} {_LAYOUT}".encode())
    hasher.update(data)
    return hasher.digest(_CHECKSUM_BYTES)
