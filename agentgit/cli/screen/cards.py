"""A record as a few lines: what it says, who wrote it, and why."""

from collections.abc import Mapping, Sequence

from rich.text import Text

from agentgit.cli.output import Piece
from agentgit.cli.record_line import byline, kind_style
from agentgit.cli.record_view import kind_fields
from agentgit.cli.screen.canvas import Hanging, Parts, facts, prose, text
from agentgit.model.record import DebriefRecord, Record

INDENT = 4
_DEBRIEF_LINES = 20


def headline(record: Record, notes: Sequence[Piece] = (), label: Piece = ("  ", "")) -> Parts:
    """The summary, and under it where the record came from, with `notes` such as its state."""
    about = [
        (record.short_id, "yellow"),
        (record.shown_kind.replace("_", " "), kind_style(record.kind)),
        (record.time[:10], "dim"),
        (byline(record), "dim"),
        *notes,
    ]
    return [
        Hanging(text(label), text((record.summary, "bold"))),
        Hanging(" " * INDENT, Text("  ").join(text(piece) for piece in about)),
    ]


def labelled_fields(fields: Mapping[str, str], indent: int = INDENT) -> Parts:
    values = {
        name: Text("\n").join(map(text, value.strip().splitlines()))
        for name, value in fields.items()
    }
    return facts(values, indent)


def reasoning(record: Record, indent: int = INDENT) -> Parts:
    """What a record says beyond its summary. What only repeats another part is left out."""
    fields = {name: value for name, value in kind_fields(record).items() if value != record.summary}
    is_repeated = record.detail.strip() in (value.strip() for value in fields.values())
    return labelled_fields(fields, indent) + prose("" if is_repeated else record.detail, indent)


def debrief_excerpt(debrief: DebriefRecord) -> Parts:
    lines = debrief.body.strip().split("\n", _DEBRIEF_LINES)
    parts = prose("\n".join(lines[:_DEBRIEF_LINES]), INDENT)
    if len(lines) > _DEBRIEF_LINES:
        parts.append(text((f"    The rest: git agent show {debrief.short_id}", "dim")))
    return parts


def spaced(cards: Sequence[Parts]) -> Parts:
    """The cards, with a blank line between each two."""
    return [part for card in cards for part in (Text(), *card)][1:]
