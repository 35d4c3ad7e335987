"""Turns records into rows of text."""

import json
from collections.abc import Sequence

from agentgit.cli.output import Piece, Row
from agentgit.cli.record_line import kind_style, one_line
from agentgit.model.ids import short_id
from agentgit.model.kinds import KINDS
from agentgit.model.record import DeadEndRecord, DebriefRecord, Record
from agentgit.service.statuses import Freshness, Status, as_ranges

STATE_STYLES = {"fresh": "green", "stale": "red", "unmeasured": "dim"}
_SHOWN_APART = ("v", "kind", "summary", "detail", "body", "time", "agent", "runtime", "author")
_ONLY_IN_JSON = ("anchors", "fingerprints", "prev", "run", "follows", "base", "content_sha256")
_INDENT = "    "


def labelled(status: Status, indent: str = "") -> list[Piece]:
    """Return a record's line, with each reason to doubt it."""
    labels = [(f" [{label}]", "red") for label in status.labels()]
    return one_line(status.record, indent) + labels


def spans(lines: Sequence[int]) -> str:
    """Return ascending line numbers as `3-9,12`."""
    return ",".join(
        f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in as_ranges(lines)
    )


def state_text(freshness: Freshness) -> str:
    """Return a state with its reason, such as `stale: its code changed in 1a2b3c4d`."""
    if not freshness.reason:
        return freshness.state
    text = f"{freshness.state}: {freshness.reason}"
    if freshness.stale_since == "uncommitted":
        return f"{text}, not yet committed"
    if freshness.stale_since:
        return f"{text} in {freshness.stale_since[:8]}"
    return text


def state_piece(record: Record, freshness: Freshness, with_reason: bool = True) -> Piece:
    """Return a record's state in its colour. A dead end is not stale for having lost its code."""
    if isinstance(record, DeadEndRecord) and freshness.state != "fresh":
        if freshness.state == "stale" and not freshness.root_cause:
            return ("its code is gone or changed", "dim")
        if record.derived:
            return ("reverted", "dim")
        if freshness.root_cause:
            return (freshness.reason, "dim")
    text = state_text(freshness) if with_reason else freshness.state
    return (text, STATE_STYLES[freshness.state])


def places_text(freshness: Freshness) -> str:
    """Return where a record's code is now, such as `pay.py:3-9 cart.py`."""
    return " ".join(f"{path}:{spans(lines)}" if lines else path for path, lines in freshness.places)


def paragraph(text: str, indent: str = _INDENT) -> list[Row]:
    if not text:
        return []
    return [indent + line.removesuffix("\r") for line in text.rstrip().split("\n")]


def kind_fields(record: Record) -> dict[str, str]:
    """Return the fields that belong to a record's kind, by their names in words."""
    names = [field.name for field in KINDS.get(record.kind, ()) if field.name in record.fields]
    return {name.replace("_", " "): _as_text(record.fields[name]) for name in names}


def reasoning(record: Record, indent: str) -> list[Row]:
    """Return what a record says beyond its summary."""
    rows: list[Row] = []
    for label, value in kind_fields(record).items():
        rows += paragraph(f"{label}: {value}", indent)
    return rows + paragraph(record.detail, indent)


def in_full(
    record: Record, freshness: Freshness | None = None, more_facts: dict[str, str] | None = None
) -> list[Row]:
    """Return a record as `show` prints it: a header of facts, and then its text."""
    facts = header_facts(record, freshness) | (more_facts or {})
    rows: list[Row] = [[(f"{record.kind} ", kind_style(record.kind)), (record.id, "yellow")]]
    rows += [f"{name.capitalize() + ':':9} {value}" for name, value in facts.items() if value]
    if freshness:
        rows.append([("State:    ", ""), state_piece(record, freshness)])
    rows.append("")
    if isinstance(record, DebriefRecord):
        return rows + paragraph(record.body)
    rows.append([(f"{_INDENT}{record.summary}", "bold")])
    if more := reasoning(record, _INDENT):
        rows += ["", *more]
    return rows


def header_facts(record: Record, freshness: Freshness | None) -> dict[str, str]:
    """Return who wrote a record, when, and about which code. Some values are empty."""
    current_places = places_text(freshness) if freshness else ""
    where = current_places or " ".join(record.paths)
    return _facts(record) | {"at": where, "foreign": record.foreign}


def _facts(record: Record) -> dict[str, str]:
    """Return the fields for a record's header, those that this release does not know included."""
    facts = {
        "agent": f"{record.agent} ({record.runtime})",
        "author": record.author,
        "date": record.time[:19].replace("T", " ") + " UTC",
    }
    hidden: tuple[str, ...] = ()
    if record.derived:
        del facts["agent"]
        facts = {"source": f"learnt from {record.derived.describe()}"} | facts
        hidden = ("derived", "head", "known_at")
    in_reasoning = [field.name for field in KINDS.get(record.kind, ())]
    for name, value in record.fields.items():
        if name == "links":
            for relation, ids in record.links.items():
                facts[relation] = " ".join(map(short_id, ids))
        elif name not in (*_SHOWN_APART, *_ONLY_IN_JSON, *hidden, *in_reasoning):
            facts[name] = _as_text(value)
    return facts


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False)
