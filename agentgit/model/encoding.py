"""A journal entry as stored: its bytes and its path. These rules are part of the stored format."""

import json
import re
from functools import cache
from typing import Any

from agentgit.errors import AgentGitError
from agentgit.model.ids import record_id, session_slug
from agentgit.model.record import Json, Record, make_record

FORMAT_VERSION = 1
MAX_RECORD_BYTES = 1 << 20
MAX_NESTING = 32

_TEXT_FIELDS = (
    *("kind", "summary", "detail", "time", "agent", "runtime", "model", "author", "session"),
    *("run", "prev", "follows", "head", "base", "branch", "task", "source", "commit"),
)
_TYPES: dict[str, type] = dict.fromkeys(_TEXT_FIELDS, str)
_TYPES |= {"v": int, "tags": list, "anchors": list, "links": dict}
_TOO_DEEP = f"it is nested more than {MAX_NESTING} deep"
_INFINITY = float("inf")
_REQUIRED = frozenset(("v", "kind", "summary", "time"))


class MalformedRecordError(AgentGitError):
    """Bytes that are not a record."""


def encode(fields: Json) -> bytes:
    """The canonical bytes of a journal entry."""
    text = json.dumps(fields, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    try:
        data = text.encode() + b"\n"
    except UnicodeEncodeError:
        raise AgentGitError("the record's text is not UTF-8; convert it and try again") from None
    if len(data) > MAX_RECORD_BYTES:
        raise AgentGitError("the record is over 1 MiB; shorten it, or split it in several")
    return data


def from_fields(fields: Json) -> Record:
    """The record that `fields` make once they are encoded."""
    return make_record(record_id(encode(fields)), fields)


def decode(data: bytes) -> Record:
    """Parse a journal entry from anywhere, checking the type of each field that we rely on."""
    fields = parse_json(data)
    if type(fields) is not dict or not fields.keys() >= _REQUIRED:
        raise MalformedRecordError("it is not an object with v, kind, summary and time")
    for name, value in fields.items():
        if type(value) is not _TYPES.get(name) and name in _TYPES:
            raise MalformedRecordError(f"its {name} has the wrong type")
    if not _time_pattern().fullmatch(fields["time"]):
        raise MalformedRecordError("its time is not a UTC time")
    for anchor in fields.get("anchors", ()):
        if type(anchor) is not dict or type(anchor.get("path")) is not str:
            raise MalformedRecordError("it has an anchor with no path")
    if "tags" in fields or "links" in fields:  # most have neither, and indexing reads them all
        _check_lists_of_text(fields.get("tags", []), *fields.get("links", {}).values())
    return make_record(record_id(data), fields)


def _check_lists_of_text(*lists: object) -> None:
    for names in lists:
        if type(names) is not list or not all(type(name) is str for name in names):
            raise MalformedRecordError("its tags or links are not lists of text")


@cache
def _time_pattern() -> re.Pattern[str]:
    return re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?Z", re.ASCII)


def parse_json(data: bytes) -> Any:
    """Strict UTF-8 JSON within the limits of size and nesting."""
    if len(data) > MAX_RECORD_BYTES:
        raise MalformedRecordError("it is over 1 MiB")
    try:
        text = data.decode()
        value = _DECODER.decode(text)
        # Half a surrogate pair cannot be stored or shown. One character is much faster to seek.
        if "\\" in text and ("\\ud" in text or "\\uD" in text):
            json.dumps(value, ensure_ascii=False).encode()
    except RecursionError:
        raise MalformedRecordError(_TOO_DEEP) from None
    except ValueError as error:
        raise MalformedRecordError(f"it is not UTF-8 JSON ({error})") from None
    could_be_too_deep = data.count(b"[") + data.count(b"{") > MAX_NESTING
    if could_be_too_deep and _is_too_deep(value):
        raise MalformedRecordError(_TOO_DEEP)
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        below: list[Any] = []
        for item in level:
            if type(item) is dict:
                below += item.values()
            elif type(item) is list:
                below += item
        level = below
    return any(type(item) in (dict, list) for item in level)


def _finite(text: str) -> float:
    number = float(text)
    if not -_INFINITY < number < _INFINITY:
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def journal_path(record: Record) -> str:
    """Where an entry lies in the tree of `refs/agent/journals`."""
    fields = record.fields
    if fields["kind"] == "tombstone":  # apart, so that a writer finds them all without an index
        return f"tombstones/{record.id[:2]}/{record.id}.json"
    day = fields["time"][:10].replace("-", "/")
    return f"{day}/{session_slug(fields.get('session') or 'none')}/{record.id}.json"
