"""The MCP tools that ask about a file, a line or a change."""

from collections.abc import Sequence
from itertools import groupby

from agentgit.errors import AgentGitError
from agentgit.mcp.replies import fitted_lines, listing, node_row, record_brief, record_row
from agentgit.model.ids import short_id
from agentgit.model.record import DeadEndRecord, DecisionRecord, Json
from agentgit.model.token_count import clipped, tokens
from agentgit.service.blame import Line, blame_file, why
from agentgit.service.caller import Caller
from agentgit.service.check import check_change, check_dead_ends
from agentgit.service.statuses import Status

_MAX_RECORDS_OF_A_LINE = 10
_SUBJECT_TOKENS = 40
_MESSAGE_TOKENS = 250


def why_tool(caller: Caller, arguments: Json, budget: int) -> str:
    story = why(caller, f"{arguments['path']}:{arguments['line']}", arguments.get("revision"))
    line = story.line
    origin: Json = {"commit": line.commit and line.commit[:10]}
    origin["subject"] = clipped(story.subject, _SUBJECT_TOKENS)
    if line.session:
        origin |= {"agent": line.agent, "session": line.session}
    rows = [origin, *(record_row(status) | {"on_line": True} for status in story.reasons)]
    rows += map(node_row, story.purpose)
    if message := story.message:
        body = clipped(message.detail, min(_MESSAGE_TOKENS, budget // 4))
        rows.append(record_brief(message) | {"detail": body})
    rows += map(record_row, [*story.dead_ends, *story.decisions, *story.debriefs])
    rows += [record_row(status) | {"about": "the whole session"} for status in story.overview]
    return listing(rows, budget, "raise budget")


def check_tool(caller: Caller, arguments: Json, budget: int) -> str:
    change = arguments.get("range"), arguments.get("staged", False)
    rows = [
        record_brief(repeat.record) | {"repeated_at": repeat.place}
        for repeat in check_dead_ends(caller, *change)
    ]
    for record, path, freshness in check_change(caller, *change):
        rows.append(record_brief(record) | {"path": path} | freshness.as_json())
    return listing(rows, budget, "check a smaller change, or raise budget")


def blame_tool(caller: Caller, arguments: Json, budget: int) -> str:
    blame = blame_file(caller, arguments["path"], arguments.get("revision"))
    total = len(blame.lines)
    span = range(arguments.get("start", 1), arguments.get("end", total) + 1)
    if total and (not span or span.start > total):
        raise AgentGitError(f"the file has lines 1 to {total}; give start and end within them")
    lines = blame.within([span]).lines
    on_lines = {record_id for line in lines for record_id in line.records}
    statuses = [
        reason.status
        for reason in reversed(blame.reasons)
        if reason.record.id in on_lines or not reason.lines
    ]
    statuses.sort(key=_most_useful_first)
    remedy = "give start and end, or raise budget"
    records = fitted_lines([record_row(status) for status in statuses], budget * 2 // 3, remedy)
    writers = fitted_lines(_writer_rows(lines), budget - tokens("\n".join(records)), remedy)
    return "\n".join([*records, *writers])


def _most_useful_first(status: Status) -> tuple[bool, bool]:
    return status.ended, not isinstance(status.record, DeadEndRecord | DecisionRecord)


def _writer_rows(lines: Sequence[Line]) -> list[Json]:
    """Return a row for each run of lines that have the same writer and the same records."""
    rows = []
    for _, group in groupby(lines, lambda line: (line.agent, line.session, line.records)):
        run = list(group)
        first = run[0]
        row: Json = {"lines": f"{first.number}-{run[-1].number}"}
        if first.session:
            row |= {"agent": first.agent, "session": first.session}
        else:
            row["person"] = True
        if first.records:
            row["records"] = list(map(short_id, first.records[-_MAX_RECORDS_OF_A_LINE:]))
        rows.append(row)
    return rows
