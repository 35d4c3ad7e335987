"""Which records were written for which task: those that name it, or came while it was started."""

from collections.abc import Collection, Iterable, Sequence

from agentgit.index import graph_queries, task_queries
from agentgit.index.schema import sortable
from agentgit.model.ids import RecordId
from agentgit.model.record import Record
from agentgit.planning.tasks import Stint, moves_of, stints
from agentgit.status.view import RevisionView


def written_for(view: RevisionView, tasks: Collection[RecordId]) -> dict[RecordId, list[Record]]:
    """Return the journal entries of each task."""
    found: dict[RecordId, list[Record]] = {task_id: [] for task_id in tasks}
    if not tasks:
        return found
    for record in graph_queries.records_naming_tasks(view.index, tasks):
        found[record.task].append(record)
    moved = [task_id for task_id, records in found.items() if records]
    for task_id, moves in moves_of(view, moved).items():
        for stint in stints(moves):
            found[task_id] += task_queries.entries_without_task(view.index, *stint)
    return found


def tasks_behind(view: RevisionView, records: Sequence[Record]) -> dict[RecordId, list[RecordId]]:
    """Return, by each record's id, the tasks that it was written for."""
    sessions = {record.session for record in records if record.session and not record.task}
    started = graph_queries.tasks_started_in(view.index, sessions) if sessions else []
    by_session: dict[str, list[tuple[RecordId, Stint]]] = {}
    for task_id, moves in moves_of(view, started).items() if started else ():
        for stint in stints(moves):
            by_session.setdefault(stint.session, []).append((task_id, stint))
    return {record.id: _tasks_of(record, by_session.get(record.session, ())) for record in records}


def _tasks_of(record: Record, session_stints: Iterable[tuple[RecordId, Stint]]) -> list[RecordId]:
    if record.task:
        return [record.task]
    time = sortable(record.time)
    found = []
    for task_id, stint in session_stints:
        if sortable(stint.start) < time and (stint.end is None or time < sortable(stint.end)):
            found.append(task_id)
    return list(dict.fromkeys(found))


def changes_for(view: RevisionView, tasks: Collection[RecordId]) -> dict[RecordId, list[Record]]:
    """Return the `change` records of the lines that were written while each task was started.

    Where no hook watches a session, its lines are credited when it commits. So if a task has none,
    a commit made straight after it was finished counts.
    """
    found: dict[RecordId, list[Record]] = {}
    for task_id, moves in moves_of(view, tasks).items() if tasks else ():
        changes = []
        for stint in stints(moves):
            changes += graph_queries.changes_between(view.index, *stint)
        if not changes:
            for move in moves:
                if move.move == "done":
                    changes += graph_queries.commit_straight_after(view.index, move)
        found[task_id] = list(filter(view.admits, changes))
    return found
