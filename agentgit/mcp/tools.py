"""The MCP tools. Each calls what the command of its name calls, and answers in JSON Lines."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.mcp import schemas
from agentgit.mcp.replies import fitted_lines, json_line, listing, part_of, record_row, task_row
from agentgit.model.ids import short_id
from agentgit.model.record import DeadEndRecord, DecisionRecord, Json
from agentgit.model.token_count import tokens
from agentgit.service.blame import Line, blame_file
from agentgit.service.brief import make_brief
from agentgit.service.caller import Caller
from agentgit.service.debrief import debrief
from agentgit.service.journal import journal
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
    return json_line({"id": journal(caller, arguments, publish=False).id})


def _debrief(caller: Caller, arguments: Json, _budget: int) -> str:
    body = arguments["body"].encode(errors="replace")
    stored = debrief(caller, body, supersedes=arguments.get("supersedes", ()), publish=False)
    return json_line(stored.as_json())


def _search(caller: Caller, arguments: Json, budget: int) -> str:
    query = RecordQuery(kinds=arguments.get("kinds", ()), paths=arguments.get("paths", ()))
    limit = arguments.get("limit", _DEFAULT_HITS)
    rows = []
    for hit in search_records(caller, arguments["query"], query, limit, offline=True).hits:
        row = record_row(hit.status)
        if hit.record.paths:
            row["paths"] = hit.record.paths[:_MAX_PATHS_OF_A_HIT]
        if hit.status.merged is False:
            row["merged"] = False
        rows.append(row)
    return listing(rows, budget, "raise budget")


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
        "Record one piece of reasoning for whoever next works on this code: a decision, a dead "
        "end, a finding and so on. Anchor it with `at`.",
        schemas.JOURNAL,
        _journal,
        writes=True,
    ),
    "debrief": Tool(
        "Leave a handoff when a piece of work ends. It closes the session's run of records.",
        schemas.DEBRIEF,
        _debrief,
        writes=True,
    ),
    "search": Tool("Find records by their words, the best first.", schemas.SEARCH, _search),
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
}
