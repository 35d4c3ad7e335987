"""Reads tasks. A task's status is derived from the records that move it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index import graph_queries, task_queries
from agentgit.index.index import Index
from agentgit.index.queries import records_by_id
from agentgit.model.ids import RecordId, SessionId, short_id
from agentgit.model.pulled import is_pulled, without_overtaken
from agentgit.model.record import Json, Record, TaskRecord
from agentgit.planning.edges import Edge, edges_in_force
from agentgit.planning.node_fields import FieldConflict, NodeFields, Version, fields_of, named
from agentgit.planning.nodes import Node, journal_nodes, type_of
from agentgit.status.endings import endings_of
from agentgit.status.view import RevisionView

STATUSES = ("todo", "in_progress", "blocked", "done", "dropped")
# The status that each move leads to. When moves clash, the one listed first decides.
STATUS_AFTER = {"done": "done", "block": "blocked", "start": "in_progress", "reset": "todo"}
_MAX_NAMED_IN_ERROR = 5


class Stint(NamedTuple):
    """A stretch of time in which one session had a task in progress."""

    session: SessionId
    start: str
    end: str | None


class Task:
    """A task with its edits applied, and its moves, oldest first.

    Each move links, by `after`, to the moves that its writer had seen.
    """

    def __init__(self, fields: NodeFields, moves: list[Record], dropped: bool = False) -> None:
        self.fields = fields
        self.record = record = fields.applied_to(fields.record)
        self.id = record.id
        self.name = fields.values["name"]
        self.owner = fields.values["owner"]
        self.ticket = record.ticket if isinstance(record, TaskRecord) else ""
        self.moves = moves
        self.latest = _latest(moves)
        self.status = "dropped" if dropped else _status_after(self.latest)
        self.depends_on: list[RecordId] = record.links.get("depends_on", [])
        self.waiting_on: list[RecordId] = []  # what is in `depends_on` and not settled
        self.waiting_on_names: list[str] = []  # the same, each by its name or else its short id

    @property
    def is_over(self) -> bool:
        return self.status in ("done", "dropped")

    @property
    def ready(self) -> bool:
        return self.status == "todo" and not self.waiting_on

    @property
    def clash(self) -> list[Record]:
        """The moves whose writers had not seen each other's. Any later move settles them."""
        if len(self.latest) < 2 or self.status == "dropped":
            return []
        if all(move.move in ("done", "reset") for move in self.latest):
            return []
        own = [move for move in self.latest if not is_pulled(move)]
        if len(own) < 2 and len({move.move for move in self.latest}) == 1:
            return []  # the others are a tracker's echo of it
        return self.latest

    def clash_text(self) -> str:
        sides = (f"{move.move} by {move.agent}/{move.session}" for move in self.clash)
        return f"task {self.record.short_id} has a clash: {' and '.join(sides)}"

    def as_node(self) -> Node:
        conflicts = [each for each in self.fields.conflicts if each.field != "status"]
        if self.clash:
            versions = [Version(STATUS_AFTER[move.move], move) for move in self.clash]
            conflicts.append(FieldConflict("status", versions))
        updated = max([self.fields.updated, *(move.time for move in self.moves)])
        node = Node.of(self.fields, self.record, self.status)
        return node._replace(conflicts=conflicts, updated=updated)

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


def _latest(moves: list[Record]) -> list[Record]:
    """Return the moves that no move came after. A reset yields to any other among them."""
    seen = {earlier for move in moves for earlier in move.links.get("after", ())}
    latest = without_overtaken([move for move in moves if move.id not in seen], moves, "move")
    return [move for move in latest if move.move != "reset"] or latest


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
    if ready:
        records = task_queries.tasks_that_may_be_ready(view.index, STATUS_AFTER)
    else:
        records = task_queries.task_records(view.index)
    tasks = tasks_at(view, records)
    return [task for task in tasks if task.status in wanted and (task.ready or not ready)]


def tasks_at(view: RevisionView, records: Sequence[Record], day: str = "") -> list[Task]:
    """Return each of these task records as the task stands in `view`, today or on `day`."""
    known = {record.id: record for record in records}
    stated = [edge for record in records for edge in _stated_blockers(record)]
    stored = graph_queries.edge_records(view.index, known, leaving_as="blocked_by")
    blockers: dict[RecordId, list[RecordId]] = {}
    for edge in edges_in_force(view, stored, stated, day):
        blockers.setdefault(edge.source, []).append(edge.target)

    needed = {other for ids in blockers.values() for other in ids}
    others = []  # decisions and questions
    for record in records_by_id(view.index, needed - known.keys()):
        if isinstance(record, TaskRecord):
            known[record.id] = record
        else:
            others.append(record)

    moves = moves_of(view, known)
    fields = fields_of(view, list(known.values()))
    tasks = {}
    for endings in endings_of(view, list(known.values())):
        task_id = endings.record.id
        tasks[task_id] = Task(fields[task_id], moves[task_id], dropped=endings.ended)
    unsettled = {task.id: task.name for task in tasks.values() if not task.is_over}
    unsettled |= {node.id: node.name for node in journal_nodes(view, others) if node.is_undecided}
    for record in records:
        task = tasks[record.id]
        task.depends_on = sorted(blockers.get(task.id, ()))
        task.waiting_on = [other for other in task.depends_on if other in unsettled]
        task.waiting_on_names = [unsettled[other] or short_id(other) for other in task.waiting_on]
    return [tasks[record.id] for record in records]


def _stated_blockers(task: Record) -> list[Edge]:
    """Return the edges that a task was added with."""
    needed = task.links.get("depends_on", ())
    return [Edge(task.id, "blocked_by", other, "blocks", task) for other in needed]


def moves_of(view: RevisionView, tasks: Collection[RecordId]) -> dict[RecordId, list[Record]]:
    """Return each task's moves, oldest first."""
    moves: dict[RecordId, list[Record]] = {task_id: [] for task_id in tasks}
    for move in task_queries.moves_of_tasks(view.index, tasks, STATUS_AFTER):
        if view.admits(move):
            moves[move.task].append(move)
    return moves


def tasks_named(view: RevisionView, name: str) -> list[Record]:
    """Return the tasks with `name` as their name, else ticket or title, else start of their id.

    A retired task gives up its name, ticket and title, so that a new task can take them.
    """
    name = name.strip()
    by_name = [record for record in named(view, name) if record.kind == "task"]
    found = _unretired(view, by_name) or _unretired(view, _with_ticket_or_title(view, name))
    if found or not name:
        return found
    return task_queries.tasks_with_id_prefix(view.index, name) or by_name


def _unretired(view: RevisionView, records: list[Record]) -> list[Record]:
    return [endings.record for endings in endings_of(view, records) if not endings.retired_by]


def _with_ticket_or_title(view: RevisionView, name: str) -> list[Record]:
    found = []
    for fields in fields_of(view, task_queries.tasks_once_called(view.index, name)).values():
        if name.lower() in (fields.record.field_text("ticket").lower(), fields.title.lower()):
            found.append(fields.record)
    return found


def find_task(view: RevisionView, name: str) -> Record:
    """Return the one task that `name` stands for: a name, ticket, title or start of an id."""
    found = tasks_named(view, name)
    if not found:
        if others := named(view, name):
            problem = f"{name!r} is no task, but has the type {type_of(others[0])}"
            raise AgentGitError(f"{problem}; use `git agent graph` for it")
        raise AgentGitError(f"{name!r} is no task's name, id or ticket; see `git agent task list`")
    if len(found) > 1:
        names = ", ".join(task.short_id for task in found[:_MAX_NAMED_IN_ERROR])
        raise AgentGitError(f"{name!r} could be the tasks {names}; give the id of one")
    return found[0]


def journal_of(index: Index, task: Task) -> list[Record]:
    """Return what names the task, and what a session wrote while it had it; oldest first."""
    found = graph_queries.records_naming_tasks(index, [task.id])
    for stint in stints(task.moves):
        found += task_queries.entries_without_task(index, *stint)
    distinct = {record.id: record for record in found}
    return sorted(distinct.values(), key=lambda record: record.time)


def stints(moves: list[Record]) -> list[Stint]:
    """Return when each session had the task that these moves are of."""
    found = []
    for position, move in enumerate(moves):
        if move.move == "start":
            later_moves = moves[position + 1 :]
            ends = (later.time for later in later_moves if move.id in later.links.get("after", ()))
            found.append(Stint(move.session, move.time, next(ends, None)))
    return found
