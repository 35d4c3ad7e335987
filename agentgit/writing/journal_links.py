"""Looks up the records and the task that a new journal entry names."""

from agentgit.index.index import Index
from agentgit.index.queries import find
from agentgit.model.record import Json
from agentgit.planning.tasks import find_task
from agentgit.status.view import RevisionView
from agentgit.workspace.workspace import Workspace


def link_fields(workspace: Workspace, links: dict[str, list[str]], task: str | None) -> Json:
    """Return the entry's `links` and `task` fields, with a whole id for each name as typed."""
    index = Index(workspace)
    fields: Json = {}
    for relation, prefixes in links.items():
        ids = {find(index, prefix).id for prefix in prefixes}
        fields.setdefault("links", {})[relation] = sorted(ids)
    if task is not None:
        with RevisionView(index) as view:
            fields["task"] = find_task(view, task).id
    return fields
