"""The MCP tools that write records, and the one that publishes them."""

from agentgit.errors import AgentGitError
from agentgit.mcp import schemas
from agentgit.mcp.arguments import checked_arguments
from agentgit.mcp.replies import fitted_lines, json_line
from agentgit.model.record import Json
from agentgit.model.token_count import clipped
from agentgit.service.caller import Caller
from agentgit.service.confirm_retire import confirm, retire
from agentgit.service.debrief import debrief
from agentgit.service.debrief_draft import Draft, draft_debrief
from agentgit.service.journal import journal
from agentgit.service.sync import sync_unattended


def journal_tool(caller: Caller, arguments: Json, _budget: int) -> str:
    entries = [{name: value for name, value in arguments.items() if name != "more"}]
    for number, entry in enumerate(arguments.get("more", ()), 2):
        try:
            entries.append(checked_arguments(entry, schemas.JOURNAL))
        except AgentGitError as error:
            raise AgentGitError(f"nothing was stored; entry {number}: {error}") from None
    written = journal(caller, entries, publish=False)
    rows = written.receipts()
    if written.plan_warning:
        rows.append({"warning": written.plan_warning})
    return "\n".join(map(json_line, rows))


def debrief_tool(caller: Caller, arguments: Json, budget: int) -> str:
    if "body" in arguments and "answers" in arguments:
        raise AgentGitError("answers complete the draft, and body replaces it; give one")
    if "body" in arguments:
        text = arguments["body"]
    elif "answers" in arguments:
        text = draft_debrief(caller).text(arguments["answers"])
    else:
        return _draft(draft_debrief(caller), budget)
    body = text.encode(errors="replace")
    stored = debrief(caller, body, supersedes=arguments.get("supersedes", ()), publish=False)
    return json_line(stored.as_json())


def _draft(draft: Draft, budget: int) -> str:
    rows: list[Json] = [{"stored": False, "to_store_it": "call again with answers"}]
    rows += [{"id": gap.id, "question": gap.question} for gap in draft.gaps]
    lines = fitted_lines(rows, budget // 2, "answer these; the rest may stay open")
    return "\n".join([*lines, json_line({"draft": clipped(draft.text(), budget // 3)})])


def review_tool(caller: Caller, arguments: Json, _budget: int) -> str:
    ids = arguments["ids"]
    reason = arguments.get("reason", "")
    if arguments["action"] == "retire":
        if arguments.get("at"):
            raise AgentGitError("retire takes no at; leave it out")
        retired = retire(caller, ids, reason)
        return json_line({"retired": [each.record.short_id for each in retired]})
    confirmed = confirm(caller, ids, arguments.get("at", ()), reason=reason)
    return json_line({"confirmed_as": [record.short_id for record in confirmed]})


def sync_tool(caller: Caller, _arguments: Json, _budget: int) -> str:
    synced = sync_unattended(caller)
    fetched = synced.fetched
    return json_line(
        {"remote": fetched.remote, "fetched": fetched.new_records, "published": synced.published}
    )
