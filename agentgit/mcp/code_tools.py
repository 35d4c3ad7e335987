"""The MCP tools that ask about a line or a change."""

from agentgit.mcp.replies import listing, node_row, record_brief, record_row
from agentgit.model.record import Json
from agentgit.model.token_count import clipped
from agentgit.service.blame import why
from agentgit.service.caller import Caller
from agentgit.service.check import check_change, check_dead_ends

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
