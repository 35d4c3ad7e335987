"""Writing records out as JSON Lines, or as an agent-memory folder."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from agentgit.errors import AgentGitError, CollisionError
from agentgit.formats.agent_memory import FOLDER
from agentgit.formats.jsonl import line_of
from agentgit.index.index import Index
from agentgit.index.queries import COLUMNS, EACH, Filter, to_record
from agentgit.model.record import Json
from agentgit.store.refs import DEBRIEFS
from agentgit.system.files import remove, write_atomically

_PAGE = 500


def _rows(index: Index, wanted: Filter, only: str = "1") -> Iterator[tuple[str, str, str, bytes]]:
    """Oldest first, in an order that is the same in every clone, and a page at a time."""
    where, values = wanted.where()
    order = "ORDER BY r.time, r.id"
    found = index.query(f"SELECT r.n FROM records r WHERE {where} AND {only} {order}", values)
    for first in range(0, len(found), _PAGE):
        page = str([n for (n,) in found[first : first + _PAGE]])
        yield from index.query(
            f"SELECT {COLUMNS} FROM entries r WHERE r.n IN {EACH} {order}", [page]
        )


def json_lines(index: Index, wanted: Filter) -> Iterator[Json]:
    for row in _rows(index, wanted):
        yield line_of(to_record(*row), row[-1])


def write_lines(lines: Iterable[Json], output: str) -> int:
    """Count the lines. A file is replaced only once the new one is whole, and keeps its mode."""
    if os.path.isdir(output) or not os.path.isdir(os.path.dirname(output) or "."):
        raise AgentGitError(f"cannot write at {output}; give -o a file in an existing folder")
    if os.path.exists(output) and not os.path.isfile(output):  # a pipe or a device
        return _dump(lines, output)
    target = os.path.realpath(output)
    draft = f"{target}.{os.getpid()}.tmp"
    try:
        if os.path.exists(target):
            Path(draft).touch()
            shutil.copymode(target, draft)
        count = _dump(lines, draft)
        os.replace(draft, target)
    finally:
        remove(draft)
    return count


def _dump(lines: Iterable[Json], path: str) -> int:
    count = 0
    with open(path, "w", encoding="ascii") as file:
        for line in lines:
            file.write(json.dumps(line) + "\n")
            count += 1
    return count


def write_folder(index: Index, wanted: Filter, folder: str, dry_run: bool) -> int:
    """Add the debriefs to an agent-memory folder, and count them. No file is replaced."""

    def files() -> Iterator[tuple[str, bytes]]:
        for _, _, path, data in _rows(index, wanted, f"r.stream = '{DEBRIEFS}'"):
            yield os.path.join(folder, FOLDER, path), data

    count = 0
    for file, data in files():
        count += 1
        if os.path.lexists(file) and not _holds(file, data):
            raise CollisionError(
                f"{file} holds something else, so nothing was written; choose another folder"
            )
    if not dry_run:
        os.makedirs(os.path.join(folder, FOLDER), exist_ok=True)
        for file, data in files():
            if not os.path.lexists(file):
                write_atomically(file, data)
            if not _holds(file, data):  # two paths that differ only in case, on a Mac
                raise CollisionError(f"{file} did not read back; choose a folder on another disk")
    return count


def _holds(file: str, data: bytes) -> bool:
    if not os.path.isfile(file):
        return False
    with open(file, "rb") as opened:
        return opened.read(len(data) + 1) == data
