"""Records as rows of text."""

from __future__ import annotations

import json

from agentgit.anchors.line_ranges import runs
from agentgit.model.kinds import KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.cli.output import Row
    from agentgit.model.record import Record
    from agentgit.status.freshness import Freshness
    from agentgit.status.status import Standing

STATE_STYLES = {"fresh": "green", "stale": "red", "unmeasured": "dim"}
_KIND_STYLES = {"decision": "blue", "dead_end": "red", "risk": "magenta", "question": "magenta"}
_SHOWN_APART = ("v", "kind", "summary", "detail", "body", "time", "agent", "runtime", "author")
_ONLY_IN_JSON = ("anchors", "prev", "run", "follows", "base", "content_sha256")


def kind_style(kind: str) -> str:
    return f"bold {_KIND_STYLES.get(kind, 'cyan')}"


def short_session(session: str) -> str:
    return session if len(session) <= 12 else session[:8]


def byline(record: Record) -> str:
    return f"{record.field_text('agent')}/{short_session(record.field_text('session'))}"


def one_line(record: Record, indent: str = "") -> list[tuple[str, str]]:
    return [
        (f"{indent}{record.short_id} ", "yellow"),
        (f"{record.field_text('time')[:10]} ", "dim"),
        (f"{record.kind:10} ", kind_style(record.kind)),
        (record.summary, ""),
        (f"  ({byline(record)})", "dim"),
    ]


def labelled(standing: Standing, indent: str = "") -> list[tuple[str, str]]:
    """A record's line, with each reason to doubt it."""
    labels = standing.labels()
    return one_line(standing.record, indent) + [(f" [{label}]", "red") for label in labels]


def spans(lines: list[int] | tuple[int, ...]) -> str:
    """Line numbers as `3-9,12`."""
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs(lines))


def state_text(freshness: Freshness) -> str:
    since = freshness.stale_since
    when = (
        "" if not since else ", not yet committed" if since == "uncommitted" else f" in {since[:8]}"
    )
    return f"{freshness.state}: {freshness.reason}{when}" if freshness.reason else freshness.state


def places_text(freshness: Freshness) -> str:
    return " ".join(f"{path}:{spans(lines)}" if lines else path for path, lines in freshness.places)


def paragraph(text: str, indent: str = "    ") -> list[Row]:
    return [indent + line.removesuffix("\r") for line in text.rstrip().split("\n")] if text else []


def reasoning(record: Record, indent: str) -> list[Row]:
    """What a record says beyond its summary."""
    rows: list[Row] = []
    for field in KINDS.get(record.kind, ()):
        if field.name in record.fields:
            label = field.name.replace("_", " ")
            rows += paragraph(f"{label}: {_value(record.fields[field.name])}", indent)
    return rows + paragraph(record.detail, indent)


def in_full(
    record: Record, freshness: Freshness | None = None, more_facts: dict[str, str] | None = None
) -> list[Row]:
    own = [field.name for field in KINDS.get(record.kind, ())]
    facts = {
        "agent": f"{record.field_text('agent')} ({record.field_text('runtime')})",
        "author": record.author,
        "date": record.time[:19].replace("T", " ") + " UTC",
    }
    for name, value in record.fields.items():
        if name == "links":
            facts |= {how: " ".join(key[:10] for key in ids) for how, ids in value.items()}
        elif name not in (*_SHOWN_APART, *_ONLY_IN_JSON, *own):
            facts[name] = _value(value)
    facts["at"] = (freshness and places_text(freshness)) or " ".join(record.paths)
    facts |= more_facts or {}
    rows: list[Row] = [[(f"{record.kind} ", kind_style(record.kind)), (record.id, "yellow")]]
    rows += [f"{name.capitalize() + ':':9} {value}" for name, value in facts.items() if value]
    if freshness:
        rows.append([("State:    ", ""), (state_text(freshness), STATE_STYLES[freshness.state])])
    if record.kind == "debrief":
        return [*rows, "", *paragraph(record.field_text("body"))]
    more = reasoning(record, "    ")
    return [*rows, "", [(f"    {record.summary}", "bold")], *([""] if more else []), *more]


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
