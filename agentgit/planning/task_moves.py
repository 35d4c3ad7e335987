"""Adds tasks and moves them. Each move is a plan, a risk or an outcome in the journal."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.model.ids import RecordId
from agentgit.model.kinds import MAX_SUMMARY, validate
from agentgit.model.pulled import is_pulled
from agentgit.model.record import Json, Record, RiskRecord, TaskRecord
from agentgit.planning.node_values import MAX_OWNER, clean_line
from agentgit.planning.tasks import STATUS_AFTER, Task, find_task, tasks_at, tasks_named
from agentgit.status.view import RevisionView
from agentgit.store.entries import store_entries
from agentgit.store.refs import JOURNALS, LOCAL
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer

MAX_TICKET = 300
_VERBS = {"start": "Started", "block": "Blocked", "done": "Done", "reset": "Back to do"}
_COMMANDS = ("start", "block", "done")  # a reset is made by editing the status
_ENTRY_FIELDS: dict[str, Json] = {
    "start": {"kind": "plan"},
    "block": {"kind": "risk", "severity": "blocker"},
    "done": {"kind": "outcome", "passed": True},
    "reset": {"kind": "plan"},
}


class MovedTask(NamedTuple):
    """A task after a move."""

    task: Task
    written: Record | None  # None if the task had that status already


def write_task(
    index: Index,
    title: str,
    depends_on: Sequence[str] = (),
    ticket: str = "",
    detail: str = "",
    dry_run: bool = False,
    owner: str = "",
) -> Task:
    """Store a new task, and return it."""
    title = " ".join(title.split())
    ticket = " ".join(ticket.split())
    if not 0 < len(title) <= MAX_SUMMARY:
        raise AgentGitError(
            f"a task needs a title of 1 to {MAX_SUMMARY} characters; put the rest in --detail"
        )
    if len(ticket) > MAX_TICKET:
        raise AgentGitError(f"the ticket is over {MAX_TICKET} characters; give its key or URL")

    content: Json = {"kind": "task", "summary": title}
    if detail.strip():
        content["detail"] = detail.strip()
    if owner := clean_line(owner, "owner", MAX_OWNER):
        content["owner"] = owner
    with RevisionView(index) as view:
        if depends_on:
            needed = {find_task(view, name).id for name in depends_on}
            content["links"] = {"depends_on": sorted(needed)}
        if ticket:
            content["ticket"] = ticket
            _warn_if_ticket_is_taken(view, ticket)
        stored = store_entries(index.workspace, [content], dry_run)
        return tasks_at(view, stored)[0]


def _warn_if_ticket_is_taken(view: RevisionView, ticket: str) -> None:
    for other in tasks_named(view, ticket):
        if isinstance(other, TaskRecord) and other.ticket:
            view.index.workspace.warn(f"task {other.short_id} has the same ticket")
            return


def write_move(
    index: Index, name: str, move: str, note: str = "", force: bool = False, dry_run: bool = False
) -> MovedTask:
    """Start, block or finish the task that `name` stands for."""
    workspace = index.workspace
    note = note.strip()
    if move not in _COMMANDS:
        raise AgentGitError(f"{move!r} is not a move; use one of {', '.join(_COMMANDS)}")
    if move == "block" and not note:
        raise AgentGitError("say what blocks the task, as in: git agent task block ID 'why'")
    if dry_run:
        return _move(workspace, _current_task(index, name), move, note, force, dry_run)
    workspace.require_writable()
    # Of two sessions in one clone, only one may start a task. The index takes its own lock before
    # the store's, so it is read outside, and read again if anything was written meanwhile.
    while True:
        task = _current_task(index, name)
        with workspace.store_lock:
            if workspace.repo.resolve(LOCAL + JOURNALS) == index.refs.get(LOCAL + JOURNALS):
                return _move(workspace, task, move, note, force, dry_run)
        index.refresh()


def _current_task(index: Index, name: str) -> Task:
    with RevisionView(index) as view:
        return tasks_at(view, [find_task(view, name)])[0]


def _move(
    workspace: Workspace, task: Task, move: str, note: str, force: bool, dry_run: bool
) -> MovedTask:
    by_others = [last for last in task.latest if not _is_by(workspace.writer, last)]
    is_repeat = task.status == STATUS_AFTER[move] and not task.clash and not note
    if is_repeat and (move == "done" or not by_others):
        return MovedTask(task, None)
    if task.status == "dropped":
        raise AgentGitError(f"task {task.record.short_id} was dropped; add a new one")
    if not force:
        _check_move(task, move, by_others)
    (record,) = store_entries(workspace, [entry_for_move(task, move, note)], dry_run)
    moved = Task(task.fields, [*task.moves, record])
    moved.depends_on = task.depends_on
    moved.waiting_on = task.waiting_on
    moved.waiting_on_names = task.waiting_on_names
    return MovedTask(moved, record)


def _is_by(writer: Writer, record: Record) -> bool:
    return record.agent == writer.agent and writer.session in ("", record.session)


def _check_move(task: Task, move: str, by_others: list[Record]) -> None:
    """Refuse a move that needs `--force`."""
    name = f"task {task.record.short_id}"
    if task.status == "done" and move != "done":
        raise AgentGitError(f"{name} is done; add --force to reopen it")
    if task.waiting_on and move != "block":
        waiting = ", ".join(task.waiting_on_names)
        raise AgentGitError(f"{name} waits on {waiting}; finish that first, or add --force")
    if move == "start" and task.status == "in_progress" and by_others:
        who = f"{by_others[0].agent}/{by_others[0].session}"
        raise AgentGitError(f"{name} was started by {who}; add --force to take it over")


def entry_for_move(task: Task, move: str, note: str) -> Json:
    """Return the content of the record that makes this move."""
    # A title from a tracker may be held, while the move is published.
    was_retitled = any(is_pulled(edit) and "title" in edit.fields for edit in task.fields.edits)
    titled = task.fields.record if was_retitled else task.record
    summary = f"{_VERBS[move]}: {titled.summary}"
    if note:
        summary += f" ({note})"
    summary = " ".join(summary.split())
    detail = note if len(summary) > MAX_SUMMARY else ""
    content = validate(_ENTRY_FIELDS[move] | {"summary": summary[:MAX_SUMMARY], "detail": detail})
    content |= {"task": task.id, "move": move, "provisional": True}
    if task.latest:
        content["links"] = {"after": _seen_moves(task)}
    if blockers := [last.id for last in task.latest if isinstance(last, RiskRecord)]:
        content["links"]["answers"] = sorted(blockers)
    return content


def _seen_moves(task: Task) -> list[RecordId]:
    """Release 0.1 passes over a reset, so the moves that one came after are named again."""
    seen = {last.id for last in task.latest}
    for move in task.moves:
        if move.move == "reset":
            seen.update(move.links.get("after", ()))
    return sorted(seen)
