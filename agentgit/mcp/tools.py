"""The MCP tools. Each calls what the command of its name calls, and answers in JSON Lines."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.mcp import schemas
from agentgit.mcp.arguments import checked_arguments
from agentgit.mcp.code_tools import check_tool, why_tool
from agentgit.mcp.graph_tools import graph_edit_tool, graph_tool
from agentgit.mcp.interview_tool import interview_tool
from agentgit.mcp.replies import fitted_lines, json_line, listing, part_of, record_row, task_row
from agentgit.model.ids import short_id
from agentgit.model.record import DeadEndRecord, DecisionRecord, Json
from agentgit.model.token_count import clipped, tokens
from agentgit.service.blame import Line, blame_file
from agentgit.service.brief import make_brief
from agentgit.service.caller import Caller
from agentgit.service.confirm_retire import confirm, retire
from agentgit.service.debrief import debrief
from agentgit.service.debrief_draft import Draft, draft_debrief
from agentgit.service.journal import journal
from agentgit.service.overview import list_statuses, record_stats
from agentgit.service.record_query import RecordQuery
from agentgit.service.search import search_records
from agentgit.service.show import record_status
from agentgit.service.statuses import Status
from agentgit.service.sync import sync_unattended
from agentgit.service.tasks import add_task, list_tasks, move_task

_DEFAULT_HITS = 10
_MAX_PATHS_OF_A_HIT = 3
_MAX_RECORDS_OF_A_LINE = 10
_NOT_SHOWN = ("v", "anchors", "prev", "run", "follows", "base", "content_sha256", "fingerprints")
_NEEDED_BY_ACTION = {
    "add": ["title"],
    "start": ["task"],
    "block": ["task", "note"],
    "done": ["task"],
}


class Tool(NamedTuple):
    """One tool. `run` takes the caller, the arguments, and the tokens that its reply may use.

    Unless it `uses_network`, it must neither publish nor download a model.
    """

    description: str
    schema: Json
    run: Callable[[Caller, Json, int], str]
    writes: bool = False
    uses_network: bool = False


def _journal(caller: Caller, arguments: Json, _budget: int) -> str:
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


def _debrief(caller: Caller, arguments: Json, budget: int) -> str:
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


def _review(caller: Caller, arguments: Json, _budget: int) -> str:
    ids = arguments["ids"]
    reason = arguments.get("reason", "")
    if arguments["action"] == "retire":
        if arguments.get("at"):
            raise AgentGitError("retire takes no at; leave it out")
        retired = retire(caller, ids, reason)
        return json_line({"retired": [each.record.short_id for each in retired]})
    confirmed = confirm(caller, ids, arguments.get("at", ()), reason=reason)
    return json_line({"confirmed_as": [record.short_id for record in confirmed]})


def _search(caller: Caller, arguments: Json, budget: int) -> str:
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


def _brief(caller: Caller, arguments: Json, budget: int) -> str:
    return make_brief(caller, arguments.get("paths", ()), arguments.get("task", ""), budget).text


def _blame(caller: Caller, arguments: Json, budget: int) -> str:
    blame = blame_file(caller, arguments["path"], arguments.get("revision"))
    total = len(blame.lines)
    span = range(arguments.get("start", 1), arguments.get("end", total) + 1)
    if total and (not span or span.start > total):
        raise AgentGitError(f"the file has lines 1 to {total}; give start and end within them")
    lines = [line for line in blame.lines if line.number in span]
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


def _writer_rows(lines: list[Line]) -> list[Json]:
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


def _show(caller: Caller, arguments: Json, budget: int) -> str:
    status = record_status(caller, arguments["id"])
    fields = {name: value for name, value in status.as_json().items() if name not in _NOT_SHOWN}
    whole = json_line(fields | {"paths": status.record.paths})
    offset = arguments.get("offset", 0)
    if offset >= len(whole):
        raise AgentGitError(f"the record ends at offset {len(whole)}; give a smaller one")
    return part_of(whole, offset, budget)


def _sync(caller: Caller, _arguments: Json, _budget: int) -> str:
    synced = sync_unattended(caller)
    fetched = synced.fetched
    return json_line(
        {"remote": fetched.remote, "fetched": fetched.new_records, "published": synced.published}
    )


def _tasks(caller: Caller, arguments: Json, budget: int) -> str:
    tasks = list_tasks(caller, arguments.get("ready", False))
    rows = [task_row(task) for task in sorted(tasks, key=lambda task: task.is_over)]
    return listing(rows, budget, "give ready, or raise budget")


def _task(caller: Caller, arguments: Json, _budget: int) -> str:
    action = arguments["action"]
    if missing := [name for name in _NEEDED_BY_ACTION[action] if not arguments.get(name)]:
        raise AgentGitError(f"{action} needs {' and '.join(missing)}; add that")
    note = arguments.get("note", "")
    if action == "add":
        depends_on = arguments.get("depends_on", ())
        task = add_task(caller, arguments["title"], depends_on, arguments.get("ticket", ""), note)
    else:
        force = arguments.get("force", False)
        task = move_task(caller, arguments["task"], action, note, force).task
    return json_line(task_row(task))


TOOLS = {
    "journal": Tool(
        "Record reasoning for whoever next works on this code: a decision, a dead end, a finding "
        "and so on. Give a dead end `at` before you remove its code.",
        schemas.JOURNAL,
        _journal,
        writes=True,
    ),
    "debrief": Tool(
        "Leave a handoff when a piece of work ends. It closes the session's run of records. "
        "With no arguments, it returns a draft from your journal, and questions about its gaps.",
        schemas.DEBRIEF,
        _debrief,
        writes=True,
    ),
    "search": Tool("Find, list or count records.", schemas.SEARCH, _search),
    "brief": Tool(
        "What to know before working on some files or a task: dead ends, standing decisions, "
        "open questions, risks and the last handoff.",
        schemas.BRIEF,
        _brief,
    ),
    "blame": Tool(
        "The records about a file, whether each still holds, and who wrote each run of lines.",
        schemas.BLAME,
        _blame,
    ),
    "why": Tool("One line's story: its commit, reasons and dead ends.", schemas.WHY, why_tool),
    "check": Tool(
        "The dead ends that a change repeats, and the decisions whose code it touches.",
        schemas.CHECK,
        check_tool,
    ),
    "review": Tool(
        "Confirm that records still hold for the changed code, or retire them.",
        schemas.REVIEW,
        _review,
        writes=True,
    ),
    "show": Tool("One record in full, and whether it still holds.", schemas.SHOW, _show),
    "sync": Tool(
        "Fetch the team's records from the remote, and publish this clone's.",
        schemas.SYNC,
        _sync,
        writes=True,
        uses_network=True,
    ),
    "tasks": Tool("List tasks, the unfinished first.", schemas.TASKS, _tasks),
    "task": Tool("Add, start, block or finish a task.", schemas.TASK, _task, writes=True),
    "graph": Tool(
        "Read the plan: one node with its edges, code and stale reasons, or else a list of nodes.",
        schemas.GRAPH,
        graph_tool,
    ),
    "graph_edit": Tool(
        "Add, edit and link the plan's nodes. All is stored, or nothing. A wrong type, status or "
        "edge is refused with the allowed ones.",
        schemas.GRAPH_EDIT,
        graph_edit_tool,
        writes=True,
    ),
    "interview": Tool(
        "Plan a feature with the person. It returns questions: ask them, then send the answers "
        "with the nodes and edges they imply. Nothing enters the graph until commit.",
        schemas.INTERVIEW,
        interview_tool,
        writes=True,
    ),
}
