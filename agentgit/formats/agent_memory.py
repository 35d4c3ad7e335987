"""Imports agent-memory folders, which hold debriefs in agentgit's own form under `debriefs/`."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from agentgit.errors import AgentGitError
from agentgit.formats.import_items import Converted, Item, NothingToImportError, Source
from agentgit.formats.json_parsing import decode_text
from agentgit.formats.sanitize_imports import incoming_debrief
from agentgit.model.debrief import CONFLICTS, MAX_DEBRIEF_BYTES, parse_debrief
from agentgit.model.encoding import MalformedRecordError
from agentgit.workspace.workspace import Workspace

FOLDER = "debriefs"
_MAX_FILE_BYTES = 2 * MAX_DEBRIEF_BYTES  # leaves room for the front matter, and for CRLF


def read(workspace: Workspace, paths: Sequence[str]) -> Source:
    if not paths:
        raise AgentGitError(f"no folder was given; name the one that holds {FOLDER}/")
    items = []
    for path in paths:
        items += [Item(file, partial(_convert, workspace, file)) for file in files_in(path)]
    return Source(len(items), items)


def files_in(path: str) -> Iterator[str]:
    """Yields every file and link in a folder, or in its `debriefs/` if it has one."""
    if not os.path.exists(path):
        raise AgentGitError(f"there is no folder {path}; check the path")
    if not os.path.isdir(path):
        yield os.path.realpath(path) if os.path.islink(path) else path
        return
    if os.path.isdir(os.path.join(path, FOLDER)):
        path = os.path.join(path, FOLDER)
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=errors.append):
        links = [name for name in subfolders if os.path.islink(os.path.join(folder, name))]
        subfolders[:] = sorted(set(subfolders) - {".git"})
        for name in sorted(names + links):
            yield os.path.join(folder, name)
    if errors:
        raise errors[0]


def may_be_debrief(file: str) -> bool:
    name = os.path.basename(file).lower()
    return name.endswith(".md") and name != "readme.md" and not name.startswith("._")


def as_written(data: bytes) -> bytes:
    """Undoes what an editor or a checkout did to a debrief. Its checksum shows when that worked."""
    utf8 = decode_text(data).encode().lstrip()
    unix = utf8.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    trimmed = b"\n".join(line.rstrip() for line in unix.split(b"\n"))
    front_matter, divider, body = unix.partition(b"\n---\n")
    candidates = [utf8, trimmed]
    for variant in (body, body.rstrip(), body.rstrip() + b"\n", body.replace(b"\n", b"\r\n")):
        candidates.append(front_matter + divider + variant)
    for candidate in candidates:
        try:
            parse_debrief(candidate)
        except MalformedRecordError:
            continue
        return candidate
    return unix


def _convert(workspace: Workspace, file: str) -> Converted:
    if os.path.islink(file) or not os.path.isfile(file):
        raise NothingToImportError("it is a link, or not a regular file")
    if not may_be_debrief(file):
        raise NothingToImportError("it is a README, or not a Markdown file")
    try:
        with open(file, "rb") as opened:
            data = opened.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise AgentGitError(f"it cannot be read ({error.strerror})") from None
    if len(data) > _MAX_FILE_BYTES:
        raise AgentGitError("it is over 4 MiB")
    in_conflict = CONFLICTS in file.split(os.sep)
    return Converted([incoming_debrief(workspace, as_written(data), in_conflict)])
