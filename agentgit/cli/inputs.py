"""Reads what a command is given in a file or on standard input."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from agentgit.errors import AgentGitError
from agentgit.model.encoding import MAX_RECORD_BYTES, MalformedRecordError, parse_json
from agentgit.model.record import Json
from agentgit.system.busy_notice import notice_hidden


@notice_hidden()
def read_input(name: str, limit: int) -> bytes:
    """Return the bytes of a file, or of stdin for `-`."""
    if name == "-":
        data = sys.stdin.buffer.read(limit + 1) if sys.stdin else b""
    else:
        try:
            with open(name, "rb") as file:
                data = file.read(limit + 1)
        except OSError as error:
            raise AgentGitError(f"cannot read {name}: {error.strerror}; check the path") from None
    if len(data) > limit:
        raise AgentGitError(f"the input is over {limit >> 20} MiB; shorten it")
    return data


def text_or_stdin(given: str) -> str:
    """Return an argument's text, or for `-`, that on stdin."""
    if given != "-":
        return given
    data = read_input("-", MAX_RECORD_BYTES)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise AgentGitError("the text on stdin is not UTF-8; convert it and try again") from None


def read_object(name: str, remedy: str) -> Json:
    """Return one JSON object from a file, or from stdin for `-`, in UTF-8, -16 or -32."""
    return _read_json(name, remedy, lambda text: [parse_json(text)])[0]


def read_objects(name: str, remedy: str) -> list[Json]:
    """As `read_object`, but it may also be a list of objects, or one on each line."""
    return _read_json(name, remedy, _values_in)


def _read_json(name: str, remedy: str, parse: Callable[[bytes], list[Any]]) -> list[Json]:
    data = read_input(name, MAX_RECORD_BYTES)
    try:
        values = parse(data.decode(json.detect_encoding(data)).encode())
        if not values or not all(isinstance(value, dict) for value in values):
            raise MalformedRecordError("it is not one JSON object")
    except (MalformedRecordError, UnicodeError) as problem:
        source = "stdin" if name == "-" else name
        raise AgentGitError(f"cannot use {source}: {problem}; {remedy}") from None
    return values


def _values_in(text: bytes) -> list[Any]:
    rows = {number: row for number, row in enumerate(text.splitlines(), 1) if row.strip()}
    if len(rows) < 2 or not _is_json(next(iter(rows.values()))):
        value = parse_json(text)
        return value if isinstance(value, list) else [value]
    values = []
    for number, row in rows.items():
        try:
            values.append(parse_json(row))
        except MalformedRecordError as problem:
            raise MalformedRecordError(f"on line {number}, {problem}") from None
    return values


def _is_json(text: bytes) -> bool:
    with suppress(MalformedRecordError):
        parse_json(text)
        return True
    return False
