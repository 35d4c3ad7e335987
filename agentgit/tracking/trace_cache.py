"""The cache of traced files. It can be deleted at any time, and a damaged file reads as empty."""

from __future__ import annotations

import marshal
import os
import sys

from blake3 import blake3

from agentgit.system.files import remove, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.record import Json
    from agentgit.workspace.workspace import Workspace

SHEET = ".sheet"  # the ending of a second, small file beside a trace's own
_MOST_FILES = 2 * 500
MOST_BYTES = 256 << 20
_SEAL_BYTES = 16


def cache_file(workspace: Workspace, path: str, to_the_start: bool = False) -> str:
    name = blake3(os.fsencode(f"{path}\0{to_the_start}")).hexdigest(8)
    return workspace.shared_file("blame", name)


def recall(file: str) -> Json:
    try:
        with open(file, "rb") as opened:
            seal, data = opened.read(_SEAL_BYTES), opened.read()
    except OSError:
        return {}
    return marshal.loads(data) if seal == _seal(data) else {}


def remember(file: str, known: Json) -> None:
    data, folder = marshal.dumps(known), os.path.dirname(file)
    try:
        if not os.path.isdir(folder):
            os.mkdir(folder)  # but not its parents, since the clone may just have been deleted
        write_atomically(file, _seal(data) + data)
        _make_room(folder)
    except OSError:  # a cache that cannot be written only costs time
        pass


def bytes_kept(file: str) -> int:
    return sum(os.path.getsize(name) for name in (file, file + SHEET) if os.path.exists(name))


def discard(file: str) -> None:
    remove(file)
    remove(file + SHEET)


def _seal(data: bytes) -> bytes:
    """Marshal reads far faster than JSON, but only whole data from the same Python is safe."""
    hasher = blake3(sys.version.encode())
    hasher.update(data)
    return hasher.digest(_SEAL_BYTES)


def _make_room(folder: str) -> None:
    entries = list(os.scandir(folder))
    if len(entries) > _MOST_FILES or sum(e.stat().st_size for e in entries) > MOST_BYTES:
        for entry in sorted(entries, key=lambda e: e.stat().st_mtime)[: len(entries) // 2]:
            remove(entry.path)
