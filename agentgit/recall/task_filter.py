"""Narrowing a filter to the records of one task."""

from agentgit.index.index import Index
from agentgit.index.queries import Filter
from agentgit.planning.task_work import changes_for
from agentgit.planning.tasks import find_task, journal_of, tasks_at
from agentgit.status.view import RevisionView


def narrow_to_task(index: Index, wanted: Filter, name: str) -> None:
    """Keep the task, its edits and its journal; with bookkeeping, the lines written for it too."""
    with RevisionView(index) as view:
        (task,) = tasks_at(view, [find_task(view, name)])
        records = [task.record, *task.fields.edits, *journal_of(index, task)]
        if wanted.bookkeeping or "change" in wanted.kinds:
            records += changes_for(view, [task.id])[task.id]
    ids = {record.id for record in records}
    wanted.ids = ids if wanted.ids is None else ids.intersection(wanted.ids)
    wanted.bookkeeping = True
