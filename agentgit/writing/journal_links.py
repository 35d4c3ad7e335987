"""Looks up the records and the task that a new journal entry names."""

from agentgit.index.index import Index
from agentgit.index.queries import find
from agentgit.model.captured import inherited_fields
from agentgit.model.record import Json
from agentgit.planning.tasks import find_task
from agentgit.status.view import RevisionView
from agentgit.workspace.workspace import Workspace


def link_fields(
    workspace: Workspace, content: Json, links: dict[str, list[str]], task: str | None
) -> Json:
    """Return the entry's `links` and `task` fields, with a whole id for each name as typed.

    With them comes what `content` takes over from a captured dead end that it supersedes.
    """
    index = Index(workspace)
    fields: Json = {}
    for relation, prefixes in links.items():
        records = [find(index, prefix) for prefix in prefixes]
        fields.setdefault("links", {})[relation] = sorted({record.id for record in records})
        if relation == "supersedes":
            fields |= inherited_fields(content, records)
    if task is not None:
        with RevisionView(index) as view:
            fields["task"] = find_task(view, task).id
    return fields
