"""Listing, adding and moving tasks."""

from collections.abc import Sequence

from agentgit.planning.task_moves import MovedTask, write_move, write_task
from agentgit.planning.tasks import STATUSES, Task, all_tasks
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller
from agentgit.status.view import RevisionView

__all__ = ["STATUSES", "MovedTask", "Task", "add_task", "list_tasks", "move_task"]


def list_tasks(
    caller: Caller, ready: bool = False, statuses: Sequence[str] = (), owner: str | None = None
) -> list[Task]:
    """Return the tasks, oldest first. Dropped ones are listed only if `statuses` asks for them."""
    with RevisionView(open_index(caller)) as view:
        tasks = all_tasks(view, ready, statuses)
    return [task for task in tasks if owner is None or task.owner.lower() == owner.lower()]


def add_task(
    caller: Caller,
    title: str,
    depends_on: Sequence[str] = (),
    ticket: str = "",
    detail: str = "",
    dry_run: bool = False,
    owner: str = "",
) -> Task:
    """Store a new task, and return it."""
    index = open_index(caller, dry_run)
    return write_task(index, title, depends_on, ticket, detail, dry_run, owner)


def move_task(
    caller: Caller, name: str, move: str, note: str = "", force: bool = False, dry_run: bool = False
) -> MovedTask:
    """Make a move (start, block or done) on the task with this ticket, title or id."""
    return write_move(open_index(caller, dry_run), name, move, note, force, dry_run)
