"""JSON from other tools, as people save it, within limits."""

from __future__ import annotations

import io
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any

from agentgit.errors import AgentGitError
from agentgit.formats.items import Item, Reading, refused
from agentgit.model.record import Json
from agentgit.workspace.text import encoding_of

MAX_ITEM_BYTES = 32 << 20
MAX_VALUES = 2_000_000  # in one document: each costs far more memory than its bytes
MAX_DEPTH = 64
TOO_LARGE = "it is over 32 MiB"

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\s\ufeff]*")

# Makes an item from its name and its JSON.
Translate = Callable[[str, Json], Item]


def decoded(data: bytes | None) -> str:
    if data is None:
        raise AgentGitError("it is missing from this clone, or over 32 MiB")
    try:
        return data.decode(encoding_of(data))
    except UnicodeError:
        raise AgentGitError("it is not UTF-8") from None


def load_object(document: str) -> Json:
    values = _load(document)
    if len(values) != 1 or not isinstance(values[0], dict):
        raise AgentGitError("it is not one JSON object")
    return values[0]


def _load(document: str) -> list[Any]:
    """The JSON values that follow one another in a text."""
    if len(document) > MAX_ITEM_BYTES:
        raise AgentGitError(TOO_LARGE)
    if sum(map(document.count, ",[{")) > MAX_VALUES:
        raise AgentGitError(f"it holds over {MAX_VALUES:,} values")
    if not document.isascii() and re.search("[\ud800-\udfff]", document):
        raise AgentGitError("it is not UTF-8")
    too_deep = AgentGitError(f"it is nested more than {MAX_DEPTH} deep")
    values: list[Any] = []
    at = 0
    try:
        while (at := _skip_gap(document, at)) < len(document):
            value, at = _DECODER.raw_decode(document, at)
            if not isinstance(value, dict | list):
                raise AgentGitError("it is not a JSON object")
            values.append(value)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise AgentGitError(f"it is not JSON ({str(error)[:100]})") from None
    level = values
    for _ in range(MAX_DEPTH):
        members = (item.values() if type(item) is dict else item for item in level)
        if not (level := [m for group in members for m in group if type(m) in (dict, list)]):
            return values
    raise too_deep


def _skip_gap(document: str, at: int) -> int:
    gap = _GAP.match(document, at)
    return gap.end() if gap else at


def json_files(path: str) -> list[str]:
    """The JSON files in a folder. Any other path stands for itself."""
    if not os.path.isdir(path):
        return [path]
    found = []
    for folder, folders, names in os.walk(path):
        folders[:] = set(folders) - {".git"}
        found += [os.path.join(folder, name) for name in names if name.lower().endswith(_SUFFIXES)]
    return sorted(filter(os.path.isfile, found))


def read_files(paths: Sequence[str], translate: Translate) -> Reading:
    """The objects in files, folders, or stdin (`-`). Only one file is open at a time."""
    for path in paths:  # a mistyped one is refused before anything is imported
        if path != "-" and not os.path.exists(path):
            raise AgentGitError(f"cannot read {path}: there is no such file; check the path")
    files = [file for path in paths for file in json_files(path)]
    readings = (read_objects(file, _open_input(file), translate) for file in files)
    if len(files) == 1:
        return next(readings)
    return Reading(len(files), (item for reading in readings for item in reading.items))


def _open_input(path: str) -> IO[bytes]:
    """A file that can be read twice. Stdin and pipes are set down in a temporary one."""
    if path == "-" and not sys.stdin:  # it is closed
        return io.BytesIO()
    try:
        file = sys.stdin.buffer if path == "-" else open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise AgentGitError(f"cannot read {path}: {error.strerror}; check the path") from None
    if path != "-" and file.seekable():
        return file
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


def read_objects(name: str, file: IO[bytes], translate: Translate) -> Reading:
    """An item for each object in JSON Lines, in an array, or in indented JSON. Closes the file."""
    encoding = encoding_of(file.read(4))
    file.seek(0)
    total = sum(chunk.count(b"\n") for chunk in iter(lambda: file.read(1 << 20), b""))
    file.seek(0)
    return Reading(
        total, _items(name, io.TextIOWrapper(file, encoding, "surrogateescape"), translate)
    )


def _items(name: str, stream: IO[str], translate: Translate) -> Iterator[Item]:
    number, first = 0, True
    with stream:
        try:
            while line := stream.readline(MAX_ITEM_BYTES + 1):
                number += 1
                if first and _opens_a_document(line):
                    document = "\n" * (number - 1) + line + stream.read(MAX_ITEM_BYTES)
                    yield from _translated(name, document, translate)
                    return
                if not line.isspace():
                    first = first and not line.lstrip().startswith("{")
                    yield from _translated(f"{name}:{number}", line, translate)
                while len(line) > MAX_ITEM_BYTES and not line.endswith("\n"):
                    line = stream.readline(MAX_ITEM_BYTES + 1)
        except UnicodeError:
            problem = AgentGitError("the file's encoding breaks off here; save it as UTF-8")
            yield refused(f"{name}:{number + 1}", problem)


def _opens_a_document(line: str) -> bool:
    """Whether a line starts an array, or an object that goes on below it."""
    start = line[:1000].lstrip()
    goes_on = line.count("{") > line.count("}")
    ends_open = line.rstrip().endswith(("{", "[", ","))
    return start.startswith("[") or (start.startswith("{") and goes_on and ends_open)


def _translated(name: str, document: str, translate: Translate) -> Iterator[Item]:
    try:
        values = [one for v in _load(document) for one in (v if isinstance(v, list) else [v])]
    except AgentGitError as problem:
        yield refused(name, problem)
        return
    for number, value in enumerate(values, 1):
        label = name if len(values) == 1 else f"{name}#{number}"
        if isinstance(value, dict):
            yield translate(label, value)
        else:
            yield refused(label, AgentGitError("it is not a JSON object"))
