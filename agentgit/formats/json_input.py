"""Reads JSON objects from files, folders or stdin: as JSON Lines, in an array, or indented."""

import io
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import IO

from agentgit.errors import AgentGitError
from agentgit.formats.import_items import Item, Source, refused_item
from agentgit.formats.json_parsing import MAX_ITEM_BYTES, parse_values
from agentgit.model.record import Json

_SUFFIXES = (".json", ".jsonl", ".ndjson")

MakeItem = Callable[[str, Json], Item]  # from the item's name and its JSON


def json_files(path: str) -> list[str]:
    """Returns the JSON files in a folder. Any other path stands for itself."""
    if not os.path.isdir(path):
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = set(subfolders) - {".git"}
        found += [os.path.join(folder, name) for name in names if name.lower().endswith(_SUFFIXES)]
    return sorted(file for file in found if os.path.isfile(file))


def read_files(paths: Sequence[str], make_item: MakeItem) -> Source:
    """Reads files, folders, or stdin for `-`. Only one file is open at a time."""
    files = []
    for path in paths:
        # A mistyped path is refused before anything is imported.
        if path != "-" and not os.path.exists(path):
            raise AgentGitError(f"cannot read {path}: there is no such file; check the path")
        files += json_files(path)
    sources = (read_objects(file, _open_seekable(file), make_item) for file in files)
    if len(files) == 1:
        return next(sources)
    return Source(len(files), chain.from_iterable(source.items for source in sources))


def read_objects(name: str, file: IO[bytes], make_item: MakeItem) -> Source:
    """Makes an item of each object in a seekable file, and closes the file after the last."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    lines = 0
    while chunk := file.read(1 << 20):
        lines += chunk.count(b"\n")
    file.seek(0)
    stream = io.TextIOWrapper(file, encoding, "surrogateescape")
    return Source(lines, _items_in_stream(name, stream, make_item))


def _open_seekable(path: str) -> IO[bytes]:
    """Opens a file that can be read twice. Stdin and pipes are copied to a temporary one."""
    if path == "-":
        if not sys.stdin:  # it is closed
            return io.BytesIO()
        return _temporary_copy(sys.stdin.buffer)
    try:
        file = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise AgentGitError(f"cannot read {path}: {error.strerror}; check the path") from None
    if file.seekable():
        return file
    with file:
        return _temporary_copy(file)


def _temporary_copy(file: IO[bytes]) -> IO[bytes]:
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


def _items_in_stream(name: str, stream: IO[str], make_item: MakeItem) -> Iterator[Item]:
    number = 0
    is_json_lines = False
    with stream:
        try:
            while line := stream.readline(MAX_ITEM_BYTES + 1):
                number += 1
                if not is_json_lines and _opens_a_document(line):
                    # The blank lines keep the line numbers in an error true.
                    document = "\n" * (number - 1) + line + stream.read(MAX_ITEM_BYTES)
                    yield from _items_in_text(name, document, make_item)
                    return
                if line.lstrip().startswith("{"):
                    is_json_lines = True
                if not line.isspace():
                    yield from _items_in_text(f"{name}:{number}", line, make_item)
                # Skip the rest of a line that is too long.
                while len(line) > MAX_ITEM_BYTES and not line.endswith("\n"):
                    line = stream.readline(MAX_ITEM_BYTES + 1)
        except UnicodeError:
            error = AgentGitError("the file's encoding breaks off here; save it as UTF-8")
            yield refused_item(f"{name}:{number + 1}", error)


def _opens_a_document(line: str) -> bool:
    """Says whether a line starts an array, or an object that goes on below it."""
    start = line[:1000].lstrip()
    if start.startswith("["):
        return True
    is_unclosed = line.count("{") > line.count("}")
    return start.startswith("{") and is_unclosed and line.rstrip().endswith(("{", "[", ","))


def _items_in_text(name: str, text: str, make_item: MakeItem) -> Iterator[Item]:
    try:
        parsed = parse_values(text)
    except AgentGitError as error:
        yield refused_item(name, error)
        return
    values = []
    for value in parsed:
        if isinstance(value, list):
            values += value
        else:
            values.append(value)
    for number, value in enumerate(values, 1):
        item_name = name if len(values) == 1 else f"{name}#{number}"
        if isinstance(value, dict):
            yield make_item(item_name, value)
        else:
            yield refused_item(item_name, AgentGitError("it is not a JSON object"))
