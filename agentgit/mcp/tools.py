"""The MCP tools. Each calls what the command of its name calls, and answers in JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from agentgit.authorship.edit_watch import settle_quietly
from agentgit.blame.annotate import blame
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, find
from agentgit.mcp import schemas
from agentgit.model.kinds import KINDS
from agentgit.model.record import Json, Record
from agentgit.model.token_count import clipped, tokens
from agentgit.planning.task_moves import write_move, write_task
from agentgit.planning.tasks import Task, list_tasks
from agentgit.recall.background_index import fetch_and_prepare
from agentgit.recall.brief import brief
from agentgit.recall.search import search
from agentgit.status.status import Assessor
from agentgit.store.exchange import Exchange
from agentgit.store.merge_fetched import never_fetched
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer
from agentgit.workspace.workspace import Workspace
from agentgit.writing.debrief import write_debrief
from agentgit.writing.journal import write_journal

_FOOTER_TOKENS = 50
_CLIPPED_TOKENS = 60
_VERDICT = ("state", "reason", "superseded_by", "retired_by")
_NOT_SHOWN = ("v", "anchors", "prev", "run", "follows", "base", "content_sha256")


class Tool(NamedTuple):
    """`run` takes the workspace, the arguments, and the tokens that its reply may use."""

    description: str
    schema: Json
    run: Callable[[Workspace, Json, int], str]
    writes: bool = False
    uses_network: bool = False


def line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()


def _fitted(rows: Sequence[Json], budget: int, remedy: str) -> list[str]:
    """As many rows as fit, and then one that counts the rest."""
    lines: list[str] = []
    room = budget - _FOOTER_TOKENS
    for row in rows:
        if (room := room - tokens(text := line(row))) < 0:
            return [*lines, line({"left_out": len(rows) - len(lines), "to_see_them": remedy})]
        lines.append(text)
    return lines


def _index(workspace: Workspace) -> Index:
    index = Index(workspace)
    if never_fetched(workspace, index.refs):
        workspace.warn("this clone has never fetched records; call `sync`")
    return index


def _paths(workspace: Workspace, arguments: Json) -> list[str]:
    return [workspace.repo.relative(path) for path in arguments.get("paths", ())]


def _outline(record: Record, verdict: Json) -> Json:
    told = ["summary", *(field.name for field in KINDS.get(record.kind, ()))]
    row: Json = {"id": record.short_id, "kind": record.kind[:40], "date": record.time[:10]}
    for name in ("agent", *told):
        if value := record.field_text(name):
            row[name] = clipped(value, _CLIPPED_TOKENS)
    for name in _VERDICT:
        if value := verdict.get(name, ""):
            row[name] = [key[:10] for key in value[:5]] if isinstance(value, list) else value
    return row


def _keep_local(workspace: Workspace) -> None:
    """A close would publish. These tools promise no network, so the stop hook or `sync` does."""
    if workspace.publish_mode == "true":
        workspace.repo.config["agent.publish"] = ["push"]


def _journal(workspace: Workspace, arguments: Json, _: int) -> str:
    _keep_local(workspace)
    return line({"id": write_journal(workspace, arguments).id})


def _debrief(workspace: Workspace, arguments: Json, _: int) -> str:
    _keep_local(workspace)
    settle_quietly(workspace)  # so that the edits belong to the run that this closes
    body = arguments["body"].encode(errors="replace")
    stored = write_debrief(workspace, body, supersedes=arguments.get("supersedes", ()))
    return line({"id": stored.id, "path": stored.path, "status": stored.status})


def _search(workspace: Workspace, arguments: Json, budget: int) -> str:
    wanted = Filter(kinds=arguments.get("kinds", ()), paths=_paths(workspace, arguments))
    # `hybrid` and reranking may download a model, and this tool promises no network.
    mode = "lexical" if workspace.config.section("search").text("mode") == "lexical" else "auto"
    limit = arguments.get("limit", 10)
    found = search(_index(workspace), arguments["query"], wanted, limit, mode, rerank=False)
    rows = [
        _outline(hit.record, hit.standing.as_json())
        | ({"paths": hit.record.paths[:3]} if hit.record.paths else {})
        | ({} if hit.standing.merged else {"merged": False})
        for hit in found.hits
    ]
    return "\n".join(_fitted(rows, budget, "raise budget")) or line({"found": 0})


def _brief(workspace: Workspace, arguments: Json, budget: int) -> str:
    paths = _paths(workspace, arguments)
    return brief(_index(workspace), paths, arguments.get("task", ""), budget).text


def _blame(workspace: Workspace, arguments: Json, budget: int) -> str:
    repo = workspace.repo
    tracer = Tracer(_index(workspace), Revision.named(repo, arguments.get("revision")))
    result = blame(tracer, repo.relative(arguments["path"]))
    total = len(result.lines)
    span = range(arguments.get("start", 1), arguments.get("end", total) + 1)
    if total and (not span or span.start > total):
        raise AgentGitError(f"the file has lines 1 to {total}; give start and end within them")
    lines = result.within([span]).lines
    runs = []
    for (agent, session, ids), group in groupby(lines, lambda n: (n.agent, n.session, n.records)):
        numbers = [each.number for each in group]
        run: Json = {"lines": f"{numbers[0]}-{numbers[-1]}"}
        run |= {"agent": agent, "session": session} if session else {"person": True}
        runs.append(run | ({"records": [key[:10] for key in ids[-10:]]} if ids else {}))
    here = {key for each in lines for key in each.records}
    reasons = [r for r in reversed(result.reasons) if r.record.id in here or not r.lines]
    reasons.sort(key=lambda r: (bool(r.replaced_by), r.record.kind not in ("dead_end", "decision")))
    remedy = "give start and end, or raise budget"
    told = _fitted([_outline(r.record, r.as_json()) for r in reasons], budget * 2 // 3, remedy)
    return "\n".join([*told, *_fitted(runs, budget - tokens("\n".join(told)), remedy)])


def _show(workspace: Workspace, arguments: Json, budget: int) -> str:
    index = _index(workspace)
    record = find(index, arguments["id"])
    (standing,) = Assessor(index).assess([record])
    fields = {k: v for k, v in standing.as_json().items() if k not in _NOT_SHOWN}
    whole, start = line(fields | {"paths": record.paths}), arguments.get("offset", 0)
    if start >= len(whole):
        raise AgentGitError(f"the record ends at offset {len(whole)}; give a smaller one")
    part = whole[start : start + 8 * budget]
    while (count := tokens(part)) > budget - _FOOTER_TOKENS:
        part = part[: len(part) * (budget - _FOOTER_TOKENS) // (count + 1)]
    end = start + len(part)
    return part if end == len(whole) else f"{part}\n{line({'cut': True, 'offset': end})}"


def _sync(workspace: Workspace, *_: object) -> str:
    settle_quietly(workspace)
    # Nobody is there to answer a prompt, and the time limit says so.
    exchange = Exchange(workspace, None, 6 * workspace.time_limit)
    fetched, published = fetch_and_prepare(exchange), 0
    if not workspace.remote:
        workspace.warn("nothing was published; the person must first run `git agent init`")
    elif workspace.publish_mode == "false":
        workspace.warn("agent.publish is false, so nothing was published")
    else:
        published = len(exchange.publish(look_first=False))
    return line({"remote": exchange.remote, "fetched": fetched, "published": published})


def _task_row(task: Task) -> Json:
    row = {
        "id": task.record.short_id,
        "title": clipped(task.record.summary, _CLIPPED_TOKENS),
        "status": task.status,
        "ticket": clipped(task.record.field_text("ticket"), _CLIPPED_TOKENS),
        "waiting_on": [key[:10] for key in task.waiting_on[:10]],
        "clash": task.clash and clipped(task.clash_text(), _CLIPPED_TOKENS),
    }
    return {name: value for name, value in row.items() if value}


def _tasks(workspace: Workspace, arguments: Json, budget: int) -> str:
    tasks = list_tasks(_index(workspace), arguments.get("ready", False))
    rows = [_task_row(task) for task in sorted(tasks, key=lambda task: task.is_over)]
    return "\n".join(_fitted(rows, budget, "give ready, or raise budget")) or line({"found": 0})


def _task(workspace: Workspace, arguments: Json, _: int) -> str:
    action, note, index = arguments["action"], arguments.get("note", ""), _index(workspace)
    needed = {"add": ["title"], "block": ["task", "note"]}.get(action, ["task"])
    if missing := [name for name in needed if not arguments.get(name)]:
        raise AgentGitError(f"{action} needs {' and '.join(missing)}; add that")
    if action == "add":
        first, ticket = arguments.get("depends_on", ()), arguments.get("ticket", "")
        return line(_task_row(write_task(index, arguments["title"], first, ticket, note)))
    task, _move = write_move(index, arguments["task"], action, note, arguments.get("force", False))
    return line(_task_row(task))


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
