"""Writing one of the eight kinds of journal entry."""

from __future__ import annotations

from agentgit.errors import AgentGitError
from agentgit.model.kinds import LINKS, validate
from agentgit.store.entries import store_entries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.record import Json, Record
    from agentgit.workspace.workspace import Workspace

MAX_PLACES = 200


def write_journal(
    workspace: Workspace, entry: Json, dry_run: bool = False, extra: Json | None = None
) -> Record:
    """Store `entry`: its kind, summary, detail, tags, the kind's fields, `at`, links and `task`.

    `extra` is stored unchecked, for fields that the tool sets itself. A final outcome closes the
    session, and closing publishes.
    """
    if not dry_run:
        workspace.require_writable()
    entry = dict(entry)
    places = _texts(entry.pop("at", None), "at")
    links = {name: ids for name in LINKS if (ids := _texts(entry.pop(name, None), name))}
    task = _texts(entry.pop("task", None), "task")
    content = validate(entry)
    if places:
        from agentgit.anchors.create import anchor_at

        content["anchors"] = [anchor_at(workspace, place) for place in dict.fromkeys(places)]
    if links or task:
        content |= _resolved(workspace, links, task)
    if "commit" in content:
        content["commit"] = workspace.repo.commit(content["commit"])
    closing = bool(content.get("final"))
    (record,) = store_entries(workspace, [content | (extra or {})], dry_run, closing)
    if closing and not dry_run:
        from agentgit.store.exchange import publish_quietly

        publish_quietly(workspace)
    return record


def _texts(value: object, name: str) -> list[str]:
    items = [] if value is None else [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise AgentGitError(f"{name} has the wrong type; give text, or a list of text")
    if len(items) > MAX_PLACES:
        raise AgentGitError(f"{name} has over {MAX_PLACES} items; write several records")
    return items


def _resolved(workspace: Workspace, links: dict[str, list[str]], task: list[str]) -> Json:
    """Links and the task, with each prefix made a whole id."""
    from agentgit.index.index import Index
    from agentgit.index.queries import find, find_task

    index = Index(workspace)
    whole = {name: sorted({find(index, key).id for key in ids}) for name, ids in links.items()}
    resolved: Json = {"links": whole} if whole else {}
    if task:
        resolved["task"] = find_task(index, task[-1]).id
    return resolved
