"""Adding tasks and moving them. Each move is a plan, a risk or an outcome in the journal."""

from __future__ import annotations

from agentgit.errors import AgentGitError
from agentgit.index.queries import find_task, tasks_named
from agentgit.model.kinds import MAX_SUMMARY, validate
from agentgit.planning.tasks import STATUS_AFTER, Task, get_task, load_tasks
from agentgit.store.entries import store_entries
from agentgit.store.refs import JOURNALS, LOCAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgit.index.index import Index
    from agentgit.model.record import Json, Record

MAX_TICKET = 300
_ENTRIES: dict[str, tuple[str, Json]] = {
    "start": ("Started", {"kind": "plan"}),
    "block": ("Blocked", {"kind": "risk", "severity": "blocker"}),
    "done": ("Done", {"kind": "outcome", "passed": True}),
}


def add_task(
    index: Index,
    title: str,
    depends_on: Sequence[str] = (),
    ticket: str = "",
    detail: str = "",
    dry_run: bool = False,
) -> Task:
    title, ticket = " ".join(title.split()), " ".join(ticket.split())
    if not 0 < len(title) <= MAX_SUMMARY:
        raise AgentGitError(
            f"a task needs a title of 1 to {MAX_SUMMARY} characters; put the rest in --detail"
        )
    if len(ticket) > MAX_TICKET:
        raise AgentGitError(f"the ticket is over {MAX_TICKET} characters; give its key or URL")
    needed = sorted({find_task(index, name).id for name in depends_on})
    if ticket and (others := tasks_named(index, ticket)) and others[0].field_text("ticket"):
        index.workspace.warn(f"task {others[0].short_id} has the same ticket")
    content: Json = {"kind": "task", "summary": title, "ticket": ticket, "detail": detail.strip()}
    content["links"] = {"depends_on": needed} if needed else None
    stored = store_entries(index.workspace, [{k: v for k, v in content.items() if v}], dry_run)
    index.refresh()
    return load_tasks(index, stored)[0]


def move_task(
    index: Index, name: str, move: str, note: str = "", force: bool = False, dry_run: bool = False
) -> tuple[Task, Record | None]:
    """The task after `move` (start, block or done), and the record written, if one was needed."""
    workspace = index.workspace
    if move not in _ENTRIES:
        raise AgentGitError(f"{move!r} is not a move; use one of {', '.join(_ENTRIES)}")
    if move == "block" and not note.strip():
        raise AgentGitError("say what blocks the task, as in: git agent task block ID 'why'")
    if dry_run:
        return _move(index, get_task(index, name), move, note.strip(), force, dry_run)
    workspace.require_writable()
    while True:  # the index takes its lock before the store's, so it is read outside
        index.refresh()
        task = get_task(index, name)
        with workspace.store_lock:  # of two sessions in one clone, only one starts a task
            if workspace.repo.resolve(LOCAL + JOURNALS) == index.refs.get(LOCAL + JOURNALS):
                moved = _move(index, task, move, note.strip(), force, dry_run)
                break
    index.refresh()
    return moved


def _move(
    index: Index, task: Task, move: str, note: str, force: bool, dry_run: bool
) -> tuple[Task, Record | None]:
    writer = index.workspace.writer
    others = [
        last
        for last in task.latest
        if last.agent != writer.agent or (writer.session and last.session != writer.session)
    ]
    repeated = task.status == STATUS_AFTER[move] and not task.clash and not note
    if repeated and (move == "done" or not others):
        return task, None
    if obstacle := _obstacle(task, move, others, force):
        raise AgentGitError(obstacle)
    verb, entry = _ENTRIES[move]
    summary = " ".join(f"{verb}: {task.record.summary}{f' ({note})' if note else ''}".split())
    detail = note if len(summary) > MAX_SUMMARY else ""
    content = validate(entry | {"summary": summary[:MAX_SUMMARY], "detail": detail})
    links = {
        "after": sorted(last.id for last in task.latest),
        "answers": sorted(last.id for last in task.latest if last.kind == "risk"),
    }
    content |= {"task": task.id, "move": move, "provisional": True}
    content["links"] = {how: ids for how, ids in links.items() if ids} or None
    (record,) = store_entries(index.workspace, [content], dry_run)
    after = Task(task.record, [*task.moves, record])
    after.waiting_on = task.waiting_on
    return after, record


def _obstacle(task: Task, move: str, others: list[Record], force: bool) -> str | None:
    name = f"task {task.record.short_id}"
    if task.status == "dropped":
        return f"{name} was dropped; add a new one"
    if force:
        return None
    if task.status == "done" and move != "done":
        return f"{name} is done; add --force to reopen it"
    if task.waiting_on and move != "block":
        waiting = ", ".join(key[:10] for key in task.waiting_on)
        return f"{name} waits on {waiting}; finish that first, or add --force"
    if move == "start" and task.status == "in_progress" and others:
        who = f"{others[0].agent}/{others[0].session}"
        return f"{name} was started by {who}; add --force to take it over"
    return None
