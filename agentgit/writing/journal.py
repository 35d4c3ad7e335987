"""Writes a journal entry of one of the eight kinds."""

from agentgit.errors import AgentGitError
from agentgit.model.captured import CAPTURED
from agentgit.model.kinds import LINKS, validate
from agentgit.model.record import Json, Record
from agentgit.store.entries import store_entries
from agentgit.workspace.workspace import Workspace
from agentgit.writing.place_fields import place_fields

MAX_ITEMS = 200  # places, or links of one relation


def write_journal(workspace: Workspace, entry: Json, dry_run: bool = False) -> Record:
    """Store `entry`: its kind, summary, detail, tags, the kind's fields, `at`, links and `task`.

    A final outcome closes the session.
    """
    if not dry_run:
        workspace.require_writable()
    entry = dict(entry)
    places = _take_texts(entry, "at")
    links = {}
    for relation in LINKS:
        if prefixes := _take_texts(entry, relation):
            links[relation] = prefixes
    task_names = _take_texts(entry, "task")

    content = validate(entry)
    if places:
        content |= place_fields(workspace, content["kind"], places, dry_run)
    if links or task_names:
        # Imported late: only links and tasks need the index, and SQLite is slow to load.
        from agentgit.writing.journal_links import link_fields

        content |= link_fields(workspace, content, links, task_names[-1] if task_names else None)
    if "commit" in content:
        content["commit"] = workspace.repo.commit(content["commit"])
    (record,) = store_entries(workspace, [content], dry_run, closing=bool(content.get("final")))
    if CAPTURED in content and not dry_run:
        # Imported late: few entries supersede a captured dead end.
        from agentgit.store.captured_entries import release_confirmed

        release_confirmed(workspace, [record])
    return record


def _take_texts(entry: Json, name: str) -> list[str]:
    """Remove a field that may be one text or several, and return it as a list."""
    value = entry.pop(name, None)
    if value is None:
        return []
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise AgentGitError(f"{name} has the wrong type; give text, or a list of text")
    if len(value) > MAX_ITEMS:
        raise AgentGitError(f"{name} has over {MAX_ITEMS} items; write several records")
    return value
