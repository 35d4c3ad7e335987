"""Reads what a command is given in a file or on standard input."""

import json
import sys

from agentgit.errors import AgentGitError
from agentgit.model.encoding import MAX_RECORD_BYTES, MalformedRecordError, parse_json
from agentgit.model.record import Json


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


def read_object(name: str, remedy: str) -> Json:
    """Return one JSON object from a file, or from stdin for `-`, in UTF-8, -16 or -32."""
    data = read_input(name, MAX_RECORD_BYTES)
    try:
        value = parse_json(data.decode(json.detect_encoding(data)).encode())
        if not isinstance(value, dict):
            raise MalformedRecordError("it is not one JSON object")
    except (MalformedRecordError, UnicodeError) as problem:
        source = "stdin" if name == "-" else name
        raise AgentGitError(f"cannot use {source}: {problem}; {remedy}") from None
    return value
