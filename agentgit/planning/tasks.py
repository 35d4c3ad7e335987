"""Tasks, with their status derived from the moves that name them."""

from __future__ import annotations

from agentgit.index.queries import (
    EACH,
    each,
    field,
    find_task,
    later_first,
    records_by_id,
    records_where,
    replacements,
)
from agentgit.index.schema import sortable
from agentgit.model.ids import session_slug
from agentgit.model.record import BOOKKEEPING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from agentgit.index.index import Index
    from agentgit.model.record import Json, Record

STATUSES = ("todo", "in_progress", "blocked", "done", "dropped")
STATUS_AFTER = {"done": "done", "block": "blocked", "start": "in_progress"}  # the first outranks


class Task:
    """Each move names those that its writer had seen, in `after`; `latest` are named by none."""

    def __init__(self, record: Record, moves: list[Record], dropped: bool = False) -> None:
        self.record, self.id, self.moves = record, record.id, moves
        seen = {key for move in moves for key in move.links.get("after", ())}
        self.latest = [move for move in moves if move.id not in seen]
        made = {move.move for move in self.latest}
        status = next((STATUS_AFTER[move] for move in STATUS_AFTER if move in made), "todo")
        self.status = "dropped" if dropped else status
        self.depends_on = record.links.get("depends_on", [])
        self.waiting_on: list[str] = []

    @property
    def is_over(self) -> bool:
        return self.status in ("done", "dropped")

    @property
    def ready(self) -> bool:
        return self.status == "todo" and not self.waiting_on

    @property
    def clash(self) -> list[Record]:
        """Moves that were made in ignorance of each other. Any later move settles them."""
        agreed = all(move.move == "done" for move in self.latest)
        return [] if len(self.latest) < 2 or agreed or self.status == "dropped" else self.latest

    def clash_text(self) -> str:
        sides = (
            f"{move.field_text('move')} by {move.field_text('agent')}/{move.field_text('session')}"
            for move in self.clash
        )
        return f"task {self.record.short_id} has a clash: {' and '.join(sides)}"

    def as_json(self) -> Json:
        def told(move: Record) -> Json:
            names = ("move", "summary", "agent", "session", "author", "time")
            return {"id": move.id} | {name: move.field_text(name) for name in names}

        return self.record.as_json() | {
            "ticket": self.record.field_text("ticket") or None,
            "status": self.status,
            "ready": self.ready,
            "depends_on": self.depends_on,
            "waiting_on": self.waiting_on,
            "moves": [told(move) for move in self.moves],
            "clash": [told(move) for move in self.clash],
        }


def list_tasks(index: Index, ready: bool = False, statuses: Sequence[str] = ()) -> list[Task]:
    """Oldest first. Dropped ones are listed only if `statuses` asks for them."""
    tasks = load_tasks(index, records_where(index, "r.kind = 'task' ORDER BY r.time"))
    listed = statuses or STATUSES[:-1]
    return [task for task in tasks if task.status in listed and (task.ready or not ready)]


def get_task(index: Index, name: str) -> Task:
    """By a prefix of its id, its ticket or its title."""
    return load_tasks(index, [find_task(index, name)])[0]


def load_tasks(
    index: Index, records: list[Record], admits: Callable[[Record], bool] = lambda _: True
) -> list[Task]:
    needed = {key for record in records for key in record.links.get("depends_on", ())}
    known = {record.id: record for record in records}
    known |= {record.id: record for record in records_by_id(index, needed - known.keys())}
    moves: dict[str, list[Record]] = {key: [] for key in known}
    of_tasks = f"r.task != '' AND r.task IN {EACH} AND {field('move')} IN {EACH}"
    found = records_where(
        index, f"{of_tasks} ORDER BY r.time DESC", [each(known), each(STATUS_AFTER)]
    )
    for move in filter(admits, reversed(later_first(found))):
        moves[move.task].append(move)
    enders = {by: key for key, later in replacements(index, known).items() for by, _ in later}
    dropped = {enders[record.id] for record in records_by_id(index, enders) if admits(record)}
    tasks = {key: Task(record, moves[key], key in dropped) for key, record in known.items()}
    for task in tasks.values():
        task.waiting_on = [k for k in task.depends_on if k in tasks and not tasks[k].is_over]
    return [tasks[record.id] for record in records]


def journal_of(index: Index, task: Task) -> list[Record]:
    """What names the task, and what a session wrote while it had the task started; oldest first."""
    found = records_where(index, "r.task != '' AND r.task = ?", [task.id])
    for at, move in enumerate(task.moves):
        if move.move == "start":
            ends = (m for m in task.moves[at + 1 :] if move.id in m.links.get("after", ()))
            until = next((end.time for end in ends), "9")
            found += records_where(
                index,
                f"""r.slug = ? AND +r.task = '' AND +r.time > ? AND +r.time < ?
                AND +r.kind NOT IN {(*BOOKKEEPING, "task", "debrief")!r}""",
                [session_slug(move.session), sortable(move.time), until],
            )
    return sorted({r.id: r for r in found}.values(), key=lambda record: record.time)
