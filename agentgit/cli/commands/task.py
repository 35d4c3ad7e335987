"""Add, start, block, finish and list tasks.

A task is named by a prefix of its id, or by its ticket. Each move writes a plan, a
risk or an outcome, and the status is derived from those. `git agent retire` drops one.
"""

from __future__ import annotations

from agentgit.cli.output import Row, emit, say, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.render import byline
from agentgit.planning.tasks import STATUSES, Task, list_tasks

WRITES = True
_MOVES = {
    "start": ("take a task, and write its plan", "how you mean to do it"),
    "block": ("say what stops a task, and write that as a risk", "what blocks it"),
    "done": ("finish a task, and write its outcome", "how it turned out"),
}
_STYLES = {"in_progress": "cyan", "blocked": "red", "done": "green", "dropped": "dim"}


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("add", help="add a task").add_argument
    add("title", metavar="TITLE", help="one line")
    add("--depends-on", action="append", default=[], metavar="TASK", help="one that comes first")
    add("--ticket", default="", metavar="REF", help="its key or URL in the team's own tracker")
    add("--detail", default="", metavar="TEXT", help="what is required")
    for move, (meaning, note) in _MOVES.items():
        add = actions.add_parser(move, help=meaning).add_argument
        add("task", metavar="TASK", help="its id or ticket")
        add("note", nargs="?", default="", metavar="NOTE", help=note)
        add("--force", action="store_true", help="even if it waits, is taken or is done")
    add = actions.add_parser("list", help="list tasks, oldest first").add_argument
    add("--ready", action="store_true", help="only those not begun that wait on nothing")
    add("--status", action="append", default=[], choices=STATUSES, help="only with this status")


def run(call: Call) -> None:
    if call.action == "list":
        tasks = list_tasks(call.index, call.ready, call.status)
        if call.json:
            emit(*(task.as_json() for task in tasks))
        else:
            show(call.caller, [row for task in tasks for row in _rows(task)])
        return
    from agentgit.planning.task_moves import add_task, move_task

    index, dry_run = call.index, call.dry_run
    if call.action == "add":
        task = add_task(index, call.title, call.depends_on, call.ticket, call.detail, dry_run)
        written, state = task.id, "would be added" if dry_run else "added"
    else:
        task, move = move_task(index, call.task, call.action, call.note, call.force, dry_run)
        verb = "is already" if not move else "would be" if dry_run else "is now"
        written, state = move.id if move else "", f"{verb} {task.status.replace('_', ' ')}"
    if call.json:
        emit(task.as_json() | {"written": written or None, "dry_run": dry_run})
    else:
        say(f"Task {task.record.short_id} {state}: {task.record.summary}")


def _rows(task: Task) -> list[Row]:
    record = task.record
    notes = [record.field_text("ticket"), *([byline(task.latest[-1])] if task.latest else [])]
    if task.waiting_on and not task.is_over:
        notes.append(f"waits on {' '.join(key[:10] for key in task.waiting_on)}")
    row = [(f"{record.short_id} ", "yellow"), (f"{task.status:11} ", _STYLES.get(task.status, ""))]
    row.append((record.summary, ""))
    row += [(f"  ({', '.join(filter(None, notes))})", "dim")] if any(notes) else []
    rows: list[Row] = [row]
    rows += [f"    {move.summary}" for move in task.latest if task.status == "blocked"]
    return [*rows, [(f"    {task.clash_text()}", "bold red")]] if task.clash else rows
