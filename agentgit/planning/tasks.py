"""Reads tasks. A task's status is derived from the records that move it."""

from collections.abc import Sequence

from agentgit.errors import AgentGitError
from agentgit.index import task_queries
from agentgit.index.index import Index
from agentgit.index.queries import records_by_id
from agentgit.model.ids import RecordId
from agentgit.model.record import Json, Record, TaskRecord
from agentgit.status.endings import endings_of
from agentgit.status.view import RevisionView

STATUSES = ("todo", "in_progress", "blocked", "done", "dropped")
# The status that each move leads to. When moves clash, the one listed first decides.
STATUS_AFTER = {"done": "done", "block": "blocked", "start": "in_progress"}
_MAX_NAMED_IN_ERROR = 5


class Task:
    """A task with its moves, oldest first.

    Each move links, by `after`, to the moves that its writer had seen.
    """

    def __init__(self, record: Record, moves: list[Record], dropped: bool = False) -> None:
        self.record = record
        self.id = record.id
        self.ticket = record.ticket if isinstance(record, TaskRecord) else ""
        self.moves = moves
        seen = {earlier for move in moves for earlier in move.links.get("after", ())}
        self.latest = [move for move in moves if move.id not in seen]  # no move came after these
        self.status = "dropped" if dropped else _status_after(self.latest)
        self.depends_on = record.links.get("depends_on", [])
        self.waiting_on: list[RecordId] = []  # the tasks in `depends_on` that are not over

    @property
    def is_over(self) -> bool:
        return self.status in ("done", "dropped")

    @property
    def ready(self) -> bool:
        return self.status == "todo" and not self.waiting_on

    @property
    def clash(self) -> list[Record]:
        """The moves that were made in ignorance of each other. Any later move settles them."""
        if len(self.latest) < 2 or self.status == "dropped":
            return []
        if all(move.move == "done" for move in self.latest):
            return []
        return self.latest

    def clash_text(self) -> str:
        sides = (f"{move.move} by {move.agent}/{move.session}" for move in self.clash)
        return f"task {self.record.short_id} has a clash: {' and '.join(sides)}"

    def as_json(self) -> Json:
        return self.record.as_json() | {
            "ticket": self.ticket or None,
            "status": self.status,
            "ready": self.ready,
            "depends_on": self.depends_on,
            "waiting_on": self.waiting_on,
            "moves": [_move_as_json(move) for move in self.moves],
            "clash": [_move_as_json(move) for move in self.clash],
        }


def _status_after(moves: list[Record]) -> str:
    made = {move.move for move in moves}
    for move, status in STATUS_AFTER.items():
        if move in made:
            return status
    return "todo"


def _move_as_json(move: Record) -> Json:
    return {
        "id": move.id,
        "move": move.move,
        "summary": move.summary,
        "agent": move.agent,
        "session": move.session,
        "author": move.author,
        "time": move.time,
    }


def all_tasks(view: RevisionView, ready: bool = False, statuses: Sequence[str] = ()) -> list[Task]:
    """Return the tasks, oldest first. Dropped ones are listed only if `statuses` asks for them."""
    wanted = statuses or [status for status in STATUSES if status != "dropped"]
    tasks = tasks_at(view, task_queries.task_records(view.index))
    return [task for task in tasks if task.status in wanted and (task.ready or not ready)]


def tasks_at(view: RevisionView, records: Sequence[Record]) -> list[Task]:
    """Return each of these task records as the task stands in `view`."""
    known = {record.id: record for record in records}
    needed = {other for record in records for other in record.links.get("depends_on", ())}
    for record in records_by_id(view.index, needed - known.keys()):
        known[record.id] = record

    moves: dict[RecordId, list[Record]] = {task_id: [] for task_id in known}
    for move in task_queries.moves_of_tasks(view.index, known, STATUS_AFTER):
        if view.admits(move):
            moves[move.task].append(move)

    tasks = {}
    for endings in endings_of(view, list(known.values())):
        record = endings.record
        tasks[record.id] = Task(record, moves[record.id], dropped=endings.ended)
    unfinished = {task.id for task in tasks.values() if not task.is_over}
    for task in tasks.values():
        task.waiting_on = [other for other in task.depends_on if other in unfinished]
    return [tasks[record.id] for record in records]


def tasks_named(view: RevisionView, name: str) -> list[Record]:
    """Return the tasks that have `name` as their ticket or title, or else as the start of their id.

    A retired task gives up its ticket and title, so that a new task can take them.
    """
    name = name.strip()
    candidates = task_queries.tasks_with_ticket_or_title(view.index, name)
    named = [endings.record for endings in endings_of(view, candidates) if not endings.retired_by]
    if named or not name:
        return named
    return task_queries.tasks_with_id_prefix(view.index, name)


def find_task(view: RevisionView, name: str) -> Record:
    """Return the one task that `name` stands for: a ticket, a title or the start of an id."""
    found = tasks_named(view, name)
    if not found:
        raise AgentGitError(f"{name!r} is no task's id or ticket; see `git agent task list`")
    if len(found) > 1:
        names = ", ".join(task.short_id for task in found[:_MAX_NAMED_IN_ERROR])
        raise AgentGitError(f"{name!r} could be the tasks {names}; give the id of one")
    return found[0]


def journal_of(index: Index, task: Task) -> list[Record]:
    """Return what names the task, and what a session wrote while it had it; oldest first."""
    found = task_queries.records_naming_task(index, task.id)
    for position, move in enumerate(task.moves):
        if move.move != "start":
            continue
        later_moves = task.moves[position + 1 :]
        end_times = (later.time for later in later_moves if move.id in later.links.get("after", ()))
        until = next(end_times, None)
        found += task_queries.entries_without_task(index, move.session, move.time, until)
    distinct = {record.id: record for record in found}
    return sorted(distinct.values(), key=lambda record: record.time)
