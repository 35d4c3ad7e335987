"""agent-memory folders: the same debriefs as ours, as files under `debriefs/`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial

from agentgit.errors import AgentGitError
from agentgit.formats.intake import debrief_arrival
from agentgit.formats.items import Item, Made, NothingToImportError, Reading
from agentgit.formats.json_input import decoded
from agentgit.model.debrief import CONFLICTS, MAX_DEBRIEF_BYTES, parse_debrief
from agentgit.model.encoding import MalformedRecordError
from agentgit.workspace.workspace import Workspace

FOLDER = "debriefs"
_MOST_BYTES = 2 * MAX_DEBRIEF_BYTES  # leaves room for the front matter, and for CRLF


def read(workspace: Workspace, paths: Sequence[str]) -> Reading:
    if not paths:
        raise AgentGitError(f"no folder was given; name the one that holds {FOLDER}/")
    files = [file for path in paths for file in files_in(path)]
    return Reading(len(files), (Item(file, partial(_make, workspace, file)) for file in files))


def files_in(path: str) -> Iterator[str]:
    if not os.path.exists(path):
        raise AgentGitError(f"there is no folder {path}; check the path")
    if not os.path.isdir(path):
        yield os.path.realpath(path) if os.path.islink(path) else path
        return
    inner = os.path.join(path, FOLDER)
    unreadable: list[OSError] = []
    walk = os.walk(inner if os.path.isdir(inner) else path, onerror=unreadable.append)
    for folder, folders, names in walk:
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        folders[:] = sorted(set(folders) - {".git"})
        yield from (os.path.join(folder, name) for name in sorted(names + links))
    if unreadable:
        raise unreadable[0]


def may_be_debrief(file: str) -> bool:
    name = os.path.basename(file).lower()
    return name.endswith(".md") and name != "readme.md" and not name.startswith("._")


def _make(workspace: Workspace, file: str) -> Made:
    if os.path.islink(file) or not os.path.isfile(file):
        raise NothingToImportError("it is a link, or not a regular file")
    if not may_be_debrief(file):
        raise NothingToImportError("it is a README, or not a Markdown file")
    try:
        with open(file, "rb") as opened:
            data = opened.read(_MOST_BYTES + 1)
    except OSError as error:
        raise AgentGitError(f"it cannot be read ({error.strerror})") from None
    if len(data) > _MOST_BYTES:
        raise AgentGitError("it is over 4 MiB")
    return Made([debrief_arrival(workspace, as_written(data), CONFLICTS in file.split(os.sep))])


def as_written(data: bytes) -> bytes:
    """Undo what an editor or a checkout did to a debrief. Its checksum shows when that worked."""
    plain = decoded(data).encode().lstrip()
    unix = plain.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    trimmed = b"\n".join(line.rstrip() for line in unix.split(b"\n"))
    front, divider, body = unix.partition(b"\n---\n")
    bodies = (body, body.rstrip(), body.rstrip() + b"\n", body.replace(b"\n", b"\r\n"))
    for candidate in (plain, trimmed, *(front + divider + other for other in bodies)):
        try:
            parse_debrief(candidate)
        except MalformedRecordError:
            continue
        return candidate
    return unix
