"""What a record says, as the digest and the report both put it."""

from __future__ import annotations

import json

from agentgit.model.kinds import KINDS
from agentgit.model.record import Record
from agentgit.status.freshness import Freshness

_IMPORTED_FIELDS = ("alternatives", "next_to_try", "confidence")
# Controls, and the marks that reorder text on screen.
_HIDDEN = (*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F))
_VISIBLE = {code: f"\\u{code:04x}" for code in (*_HIDDEN, *range(0x2066, 0x206A))}


def visible(text: str) -> str:
    """`text` with nothing in it that would hide or reorder what a reader sees."""
    return text.replace("\r\n", "\n").translate(_VISIBLE).encode(errors="replace").decode()


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def particulars(record: Record) -> list[tuple[str, str]]:
    """The label and value of each field that belongs to the record's kind."""
    names = [*(field.name for field in KINDS.get(record.kind, ())), *_IMPORTED_FIELDS]
    return [(label(name), _worded(record.fields[name])) for name in names if name in record.fields]


def _worded(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case str():
            return value
        case list():
            return "; ".join(map(_worded, value))
    return json.dumps(value, ensure_ascii=False)


def extent(lines: tuple[int, ...] | list[int]) -> str:
    """From the first line to the last, as `3-9`."""
    return "-".join(map(str, dict.fromkeys([*lines[:1], *lines[-1:]])))


def why_stale(freshness: Freshness) -> str:
    since = freshness.stale_since
    return freshness.reason + (f" in {since[:8]}" if since and not freshness.root_cause else "")
