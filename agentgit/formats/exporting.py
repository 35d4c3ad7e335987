"""Writes records out as JSON Lines, or as an agent-memory folder."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from agentgit.errors import AgentGitError, CollisionError
from agentgit.formats.agent_memory import FOLDER
from agentgit.formats.jsonl import line_of
from agentgit.index.export_queries import stored_records
from agentgit.index.index import Index
from agentgit.index.queries import Filter
from agentgit.model.record import Json
from agentgit.store.refs import DEBRIEFS
from agentgit.system.files import remove, write_atomically


def json_lines(index: Index, wanted: Filter) -> Iterator[Json]:
    for stored in stored_records(index, wanted):
        yield line_of(stored.record, stored.data)


def write_json_lines(lines: Iterable[Json], output: str) -> int:
    """Returns their number. A file keeps its mode, and is replaced only when all is written."""
    if os.path.isdir(output) or not os.path.isdir(os.path.dirname(output) or "."):
        raise AgentGitError(f"cannot write at {output}; give -o a file in an existing folder")
    if os.path.exists(output) and not os.path.isfile(output):  # a pipe or a device
        return _write_lines(lines, output)
    target = os.path.realpath(output)
    draft = f"{target}.{os.getpid()}.tmp"
    try:
        if os.path.exists(target):
            Path(draft).touch()
            shutil.copymode(target, draft)
        count = _write_lines(lines, draft)
        os.replace(draft, target)
    finally:
        remove(draft)
    return count


def write_debrief_folder(index: Index, wanted: Filter, folder: str, dry_run: bool) -> int:
    """Adds the debriefs to an agent-memory folder, and counts them. No file is replaced."""
    debriefs_folder = os.path.join(folder, FOLDER)
    count = 0
    for debrief in stored_records(index, wanted, DEBRIEFS):
        count += 1
        file = os.path.join(debriefs_folder, debrief.path)
        if os.path.lexists(file) and not _has_content(file, debrief.data):
            raise CollisionError(
                f"{file} holds something else, so nothing was written; choose another folder"
            )
    if dry_run:
        return count
    os.makedirs(debriefs_folder, exist_ok=True)
    for debrief in stored_records(index, wanted, DEBRIEFS):
        file = os.path.join(debriefs_folder, debrief.path)
        if not os.path.lexists(file):
            write_atomically(file, debrief.data)
        if not _has_content(file, debrief.data):  # two paths that differ only in case, on a Mac
            raise CollisionError(f"{file} did not read back; choose a folder on another disk")
    return count


def _write_lines(lines: Iterable[Json], path: str) -> int:
    count = 0
    with open(path, "w", encoding="ascii") as file:
        for line in lines:
            file.write(json.dumps(line) + "\n")
            count += 1
    return count


def _has_content(file: str, data: bytes) -> bool:
    if not os.path.isfile(file):
        return False
    with open(file, "rb") as opened:
        return opened.read(len(data) + 1) == data
