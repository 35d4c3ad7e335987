"""Add, edit, start, block, finish and list tasks.

A task is named by a prefix of its id, its ticket or its name. Each move writes a plan, a
risk or an outcome, and the status is derived from those. `git agent retire` drops one.
"""

from agentgit.cli.node_line import STATUS_STYLES
from agentgit.cli.output import Row, emit, say, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.record_line import byline
from agentgit.model.kinds import kind_name
from agentgit.model.record import Record
from agentgit.service.tasks import STATUSES, Task, add_task, list_tasks, move_task

WRITES = True
_MOVES = {
    "start": ("take a task, and write its plan", "how you mean to do it"),
    "block": ("say what stops a task, and write that as a risk", "what blocks it"),
    "done": ("finish a task, and write its outcome", "how it turned out"),
}


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    add = actions.add_parser("add", help="add a task").add_argument
    add("title", metavar="TITLE", help="one line")
    add("--depends-on", action="append", default=[], metavar="TASK", help="one that comes first")
    add("--ticket", default="", metavar="REF", help="its key or URL in the team's own tracker")
    add("--detail", default="", metavar="TEXT", help="what is required")
    add("--owner", default="", metavar="WHO", help="who is to do it")
    add = actions.add_parser("edit", help="change a task; with no flag, in an editor").add_argument
    add("task", metavar="TASK", help="its name, id or ticket")
    add("--title", metavar="TEXT", help="one line")
    add("--detail", metavar="TEXT", help="what is required; - for stdin")
    add("--owner", metavar="WHO", help="who is to do it; empty for nobody")
    add("--name", metavar="NAME", help="one word to call it by")
    add("--status", metavar="STATUS", help=f"one of {', '.join(STATUSES)}")
    for move, (meaning, note) in _MOVES.items():
        add = actions.add_parser(move, help=meaning).add_argument
        add("task", metavar="TASK", help="its name, id or ticket")
        add("note", nargs="?", default="", metavar="NOTE", help=note)
        add("--force", action="store_true", help="even if it waits, is taken or is done")
    add = actions.add_parser("list", help="list tasks, oldest first").add_argument
    add("--ready", action="store_true", help="only those not begun that wait on nothing")
    meaning = "only with this status"
    add("--status", action="append", default=[], type=kind_name, choices=STATUSES, help=meaning)
    add("--owner", metavar="WHO", help="only with this owner")


def run(call: Call) -> None:
    if call.action == "list":
        _list(call)
    elif call.action == "add":
        _add(call)
    elif call.action == "edit":
        # Imported late: listing tasks has no use for all that edits the graph.
        from agentgit.cli.graph_changes import change_task

        change_task(call)
    else:
        _move(call)


def _list(call: Call) -> None:
    tasks = list_tasks(call.caller, call.ready, call.status, call.owner)
    if call.json:
        emit(*(task.as_json() for task in tasks))
    else:
        show(call.caller, [row for task in tasks for row in _rows(task)])


def _add(call: Call) -> None:
    task = add_task(
        call.caller, call.title, call.depends_on, call.ticket, call.detail, call.dry_run, call.owner
    )
    _report(call, task, task.record, "would be added" if call.dry_run else "added")


def _move(call: Call) -> None:
    task, written = move_task(
        call.caller, call.task, call.action, call.note, call.force, call.dry_run
    )
    if written is None:
        verb = "is already"
    elif call.dry_run:
        verb = "would be"
    else:
        verb = "is now"
    _report(call, task, written, f"{verb} {task.status.replace('_', ' ')}")


def _report(call: Call, task: Task, written: Record | None, outcome: str) -> None:
    if call.json:
        emit(task.as_json() | {"written": written.id if written else None, "dry_run": call.dry_run})
    else:
        say(f"Task {task.record.short_id} {outcome}: {task.record.summary}")


def _rows(task: Task) -> list[Row]:
    heading = [
        (f"{task.record.short_id} ", "yellow"),
        (f"{task.status:11} ", STATUS_STYLES.get(task.status, "")),
        (task.record.summary, ""),
    ]
    if notes := _notes(task):
        heading.append((f"  ({', '.join(notes)})", "dim"))
    rows: list[Row] = [heading]
    if task.status == "blocked":
        rows += [f"    {move.summary}" for move in task.latest]
    if task.clash:
        rows.append([(f"    {task.clash_text()}", "bold red")])
    return rows


def _notes(task: Task) -> list[str]:
    notes = [text for text in (task.name, task.ticket) if text]
    if task.owner:
        notes.append(f"for {task.owner}")
    if task.latest:
        notes.append(byline(task.latest[-1]))
    if task.waiting_on and not task.is_over:
        notes.append(f"waits on {' '.join(task.waiting_on_names)}")
    return notes
