"""The MCP tools that find records and read them."""

from agentgit.errors import AgentGitError
from agentgit.mcp.replies import json_line, listing, part_of, record_row
from agentgit.model.record import Json
from agentgit.service.brief import make_brief
from agentgit.service.caller import Caller
from agentgit.service.overview import list_statuses, record_stats
from agentgit.service.record_query import RecordQuery
from agentgit.service.search import search_records
from agentgit.service.show import record_status
from agentgit.service.statuses import Status

_DEFAULT_HITS = 10
_MAX_PATHS_OF_A_HIT = 3
_NOT_SHOWN = ("v", "anchors", "prev", "run", "follows", "base", "content_sha256", "fingerprints")


def search_tool(caller: Caller, arguments: Json, budget: int) -> str:
    query = RecordQuery(
        kinds=arguments.get("kinds", ()),
        paths=arguments.get("paths", ()),
        revisions=[arguments["range"]] if arguments.get("range") else (),
    )
    limit = arguments.get("limit", _DEFAULT_HITS)
    if arguments.get("stats"):
        if arguments.get("query"):
            raise AgentGitError("stats counts by kinds, paths and range; leave query out")
        figures = record_stats(caller, query).as_json()
        return listing([{name: value} for name, value in figures.items()], budget, "raise budget")
    more: list[Json] = []
    if "query" in arguments:
        hits = search_records(caller, arguments["query"], query, limit, offline=True).hits
        statuses = [hit.status for hit in hits]
    else:
        statuses = list_statuses(caller, query, limit + 1)
        if len(statuses) > limit:
            more = [{"older_left_out": True, "to_see_them": "raise limit, or give kinds"}]
    return listing([*map(_hit_row, statuses[:limit]), *more], budget, "raise budget")


def _hit_row(status: Status) -> Json:
    row = record_row(status)
    if status.record.paths:
        row["paths"] = status.record.paths[:_MAX_PATHS_OF_A_HIT]
    if status.merged is False:
        row["merged"] = False
    return row


def brief_tool(caller: Caller, arguments: Json, budget: int) -> str:
    return make_brief(caller, arguments.get("paths", ()), arguments.get("task", ""), budget).text


def show_tool(caller: Caller, arguments: Json, budget: int) -> str:
    status = record_status(caller, arguments["id"])
    fields = {name: value for name, value in status.as_json().items() if name not in _NOT_SHOWN}
    whole = json_line(fields | {"paths": status.record.paths})
    offset = arguments.get("offset", 0)
    if offset >= len(whole):
        raise AgentGitError(f"the record ends at offset {len(whole)}; give a smaller one")
    return part_of(whole, offset, budget)
