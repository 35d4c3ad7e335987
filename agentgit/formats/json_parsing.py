"""Parses another tool's JSON, within limits on its size and depth."""

import json
import re
from typing import Any

from agentgit.errors import AgentGitError
from agentgit.model.record import Json

MAX_ITEM_BYTES = 32 << 20
MAX_VALUES = 2_000_000  # in one document: each costs far more memory than its bytes
MAX_DEPTH = 64

_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"
_DECODER = json.JSONDecoder()
_VALUE_START = re.compile(r"[^\s\ufeff]")


def decode_text(data: bytes | None) -> str:
    """Returns the text of a file or blob. None stands for a blob that could not be read."""
    if data is None:
        raise AgentGitError("it is missing from this clone, or over 32 MiB")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise AgentGitError("it is not UTF-8") from None


def parse_object(document: str) -> Json:
    values = parse_values(document)
    if len(values) != 1 or not isinstance(values[0], dict):
        raise AgentGitError("it is not one JSON object")
    return values[0]


def parse_values(document: str) -> list[Any]:
    """Returns the JSON objects and arrays that follow one another in a text."""
    if len(document) > MAX_ITEM_BYTES:
        raise AgentGitError("it is over 32 MiB")
    if len(document) > MAX_VALUES and sum(map(document.count, ",[{")) > MAX_VALUES:
        raise AgentGitError(f"it holds over {MAX_VALUES:,} values")
    try:
        document.encode()  # bytes that could not be decoded were kept as surrogates
    except UnicodeEncodeError:
        raise AgentGitError("it is not UTF-8") from None
    values: list[Any] = []
    position = 0
    while start := _VALUE_START.search(document, position):
        try:
            value, position = _DECODER.raw_decode(document, start.start())
        except RecursionError:
            raise AgentGitError(_TOO_DEEP) from None
        except ValueError as error:
            raise AgentGitError(f"it is not JSON ({str(error)[:100]})") from None
        if not isinstance(value, dict | list):
            raise AgentGitError("it is not a JSON object")
        values.append(value)
    _check_depth(values)
    return values


def _check_depth(containers: list[Any]) -> None:
    for _ in range(MAX_DEPTH):
        inner = []
        for container in containers:
            members = container.values() if type(container) is dict else container
            inner += [member for member in members if type(member) in (dict, list)]
        if not inner:
            return
        containers = inner
    raise AgentGitError(_TOO_DEEP)
