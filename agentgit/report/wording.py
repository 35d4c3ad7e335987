"""Words a record's fields and its verdict, in the same way for the digest and the report."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.model.kinds import KINDS
from agentgit.model.record import Record
from agentgit.service.report import Freshness

_IMPORTED_FIELDS = ("alternatives", "next_to_try", "confidence")
_CONTROLS = (*range(9), *range(11, 32), *range(127, 160))
_REORDERING_MARKS = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
_ESCAPES = {code: f"\\u{code:04x}" for code in (*_CONTROLS, *_REORDERING_MARKS)}


class LabelledField(NamedTuple):
    label: str
    value: str


def visible(text: str) -> str:
    """Returns `text` with nothing in it that would hide or reorder what a reader sees."""
    if text.isprintable():
        return text
    return text.replace("\r\n", "\n").translate(_ESCAPES).encode(errors="replace").decode()


def shortened(text: str, max_length: int) -> str:
    if len(text) <= max_length:
        return text
    return text[: max_length - 1].rstrip() + "…"


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def inflected(noun: str, number: int) -> str:
    return noun if number == 1 else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {inflected(noun, number)}"


def kind_fields(record: Record) -> list[LabelledField]:
    """Returns the fields that belong to the record's kind, and those that only imports have."""
    names = [field.name for field in KINDS.get(record.kind, ())]
    fields = []
    for name in (*names, *_IMPORTED_FIELDS):
        if name in record.fields:
            fields.append(LabelledField(label(name), _as_text(record.fields[name])))
    return fields


def line_range(lines: Sequence[int]) -> str:
    """Returns the first line and the last, as `3-9`. There must be at least one."""
    first, last = lines[0], lines[-1]
    return str(first) if first == last else f"{first}-{last}"


def place_name(path: str, lines: Sequence[int]) -> str:
    return f"{path}:{line_range(lines)}" if lines else path


def why_stale(freshness: Freshness) -> str:
    if freshness.stale_since and not freshness.root_cause:
        return f"{freshness.reason} in {freshness.stale_since[:8]}"
    return freshness.reason


def _as_text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case str():
            return value
        case list():
            return "; ".join(_as_text(member) for member in value)
    return json.dumps(value, ensure_ascii=False)
