"""Shapes results as JSON Lines that keep within a budget of tokens."""

import json
from collections.abc import Sequence

from agentgit.model.ids import short_id
from agentgit.model.kinds import KINDS
from agentgit.model.record import Json, Record
from agentgit.model.token_count import clipped, tokens
from agentgit.service.nodes import Node
from agentgit.service.statuses import Status
from agentgit.service.tasks import Task

_FOOTER_TOKENS = 50  # for the last line, which says what was left out
_FIELD_TOKENS = 60
_MAX_CHARACTERS_PER_TOKEN = 8
_MAX_SUCCESSORS = 5
_MAX_AWAITED_TASKS = 10


def json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()


def fitted_lines(rows: Sequence[Json], budget: int, remedy: str) -> list[str]:
    """Return as many rows as fit, and then one that counts the rest."""
    lines: list[str] = []
    room = budget - _FOOTER_TOKENS
    for row in rows:
        line = json_line(row)
        room -= tokens(line)
        if room < 0:
            return [*lines, json_line({"left_out": len(rows) - len(lines), "to_see_them": remedy})]
        lines.append(line)
    return lines


def listing(rows: Sequence[Json], budget: int, remedy: str) -> str:
    """Return a whole reply of rows. With none, it says so."""
    if not rows:
        return json_line({"found": 0})
    return "\n".join(fitted_lines(rows, budget, remedy))


def part_of(text: str, offset: int, budget: int) -> str:
    """Return what fits of `text` from `offset` on and, if that is not all, where to go on from."""
    room = budget - _FOOTER_TOKENS
    part = text[offset : offset + _MAX_CHARACTERS_PER_TOKEN * budget]
    while (count := tokens(part)) > room:
        part = part[: len(part) * room // (count + 1)]
    end = offset + len(part)
    if end == len(text):
        return part
    return f"{part}\n{json_line({'cut': True, 'offset': end})}"


def record_brief(record: Record) -> Json:
    """Return what a record says, in brief."""
    row: Json = {"id": record.short_id, "kind": record.kind[:40], "date": record.time[:10]}
    own_fields = [field.name for field in KINDS.get(record.kind, ())]
    if record.kind == "node":
        own_fields = ["type", "name"]
    for name in ("agent", "summary", *own_fields):
        if value := record.field_text(name):
            row[name] = clipped(value, _FIELD_TOKENS)
    if record.derived:
        row["from"] = clipped(record.derived.describe(), _FIELD_TOKENS)
    return row


def record_row(status: Status) -> Json:
    """Return a record in brief, with whether it still holds."""
    verdict = {
        "state": status.freshness and status.freshness.state,
        "reason": status.freshness and status.freshness.reason,
        "superseded_by": [short_id(later) for later in status.superseded_by[:_MAX_SUCCESSORS]],
        "retired_by": [short_id(later) for later in status.retired_by[:_MAX_SUCCESSORS]],
    }
    return record_brief(status.record) | _without_empty(verdict)


def task_row(task: Task) -> Json:
    row = {
        "id": task.record.short_id,
        "title": clipped(task.record.summary, _FIELD_TOKENS),
        "status": task.status,
        "ticket": clipped(task.ticket, _FIELD_TOKENS),
        "name": clipped(task.name, _FIELD_TOKENS),
        "owner": clipped(task.owner, _FIELD_TOKENS),
        "waiting_on": [short_id(other) for other in task.waiting_on[:_MAX_AWAITED_TASKS]],
    }
    if task.clash:
        row["clash"] = clipped(task.clash_text(), _FIELD_TOKENS)
    return _without_empty(row)


def node_row(node: Node) -> Json:
    row = {"node": node.label, "type": node.type, "status": node.status, "owner": node.owner}
    row["title"] = node.title
    return {name: clipped(value, _FIELD_TOKENS) for name, value in row.items() if value}


def _without_empty(row: Json) -> Json:
    return {name: value for name, value in row.items() if value}
