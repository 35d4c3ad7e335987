"""The words in which anyone, agent or person, is told of a dead end that may be repeated."""

from agentgit.model.record import Record
from agentgit.system.terminal import safe

_MAX_SUMMARY = 120
_MAX_APPROACH = 160
_MAX_REASON = 400
_MAX_PLACE = 200


def warning(
    record: Record,
    where: str = "",
    go_on: str = "If this time is different, go on.",
    opening: str = "This repeats",
) -> str:
    """A few lines. The record's own words are quoted, since anyone may have written them."""
    source = f", from {record.derived.describe()}" if record.derived else ""
    if record.fields.get("provisional") is True:
        source += ", unconfirmed"
    summary = quoted(record.summary, _MAX_SUMMARY)
    headline = f"{opening} dead end {record.short_id}{source}: {summary}"
    lines = [f"{_one_line(where, _MAX_PLACE)}: {headline}" if where else headline]
    approach = record.field_text("approach")
    if approach.strip() and approach.strip() not in record.summary:
        lines.append(f"  Tried: {quoted(approach, _MAX_APPROACH)}")
    if reason := (record.field_text("failure_mode") or record.detail).strip():
        lines.append(f"  Why it failed: {quoted(reason, _MAX_REASON)}")
    lines.append(f"  Read more: git agent show {record.short_id}")
    retire = f"If it no longer holds: git agent retire {record.short_id}"
    lines.append(f"  {go_on} {retire}" if go_on else f"  {retire}")
    return "\n".join(lines)


def quoted(text: str, limit: int) -> str:
    """Text cannot close its own quotation marks."""
    return '"' + _one_line(text, limit).replace('"', "'") + '"'


def _one_line(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return safe(line if len(line) <= limit else f"{line[: limit - 3].rstrip()}...")
