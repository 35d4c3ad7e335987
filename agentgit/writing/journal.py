"""Writes journal entries of the eight kinds."""

from collections.abc import Sequence

from agentgit.errors import AgentGitError
from agentgit.model.captured import CAPTURED
from agentgit.model.kinds import LINKS, validate
from agentgit.model.record import Json, Record
from agentgit.store.entries import store_entries
from agentgit.workspace.workspace import Workspace
from agentgit.writing.place_fields import place_fields
from agentgit.writing.recent_changes import recent_changes

MAX_ENTRIES = 100  # in one call
MAX_ITEMS = 200  # places, or links of one relation
# Not a dead end: by the time it is written, the changed lines are often what replaced it.
_ANCHORED_BY_DEFAULT = ("decision", "finding", "assumption", "risk")


def write_entries(
    workspace: Workspace, entries: Sequence[Json], dry_run: bool = False
) -> list[Record]:
    """Store all the entries, or none.

    An entry has a kind, summary, detail, tags, the kind's fields, `at`, links and `task`. With no
    `at`, an agent's reason is anchored on the lines that it has just changed; an empty one means
    nowhere. A final outcome closes the session.
    """
    if not dry_run:
        workspace.require_writable()
    if not 0 < len(entries) <= MAX_ENTRIES:
        raise AgentGitError(f"there are {len(entries)} entries; give 1 to {MAX_ENTRIES} at once")
    contents = []
    unplaced = []
    for number, entry in enumerate(entries, 1):
        try:
            content = _content_of(workspace, entry, dry_run)
            if content.get("final") and number < len(entries):
                raise AgentGitError("a final outcome closes the session; put it last")
        except AgentGitError as error:
            if len(entries) == 1:
                raise
            raise AgentGitError(f"nothing was stored; entry {number}: {error}") from None
        contents.append(content)
        if takes_default_anchors(entry, content["kind"]):
            unplaced.append(content)

    if not unplaced or (changes := recent_changes(workspace)).is_empty:
        return _store(workspace, contents, dry_run)
    # Imported late: it loads all that diffs files, and a write has little time.
    from agentgit.writing.default_anchors import DefaultAnchors

    default = DefaultAnchors(workspace, changes)
    if anchors := default.anchors():
        for content in unplaced:
            content["anchors"] = anchors
    records = _store(workspace, contents, dry_run)
    if not dry_run:
        default.remember()
    return records


def takes_default_anchors(entry: Json, kind: str) -> bool:
    return entry.get("at") is None and kind in _ANCHORED_BY_DEFAULT


def _store(workspace: Workspace, contents: list[Json], dry_run: bool) -> list[Record]:
    records = store_entries(workspace, contents, dry_run, closing=bool(contents[-1].get("final")))
    confirming = [record for record in records if CAPTURED in record.fields]
    if confirming and not dry_run:
        # Imported late: few entries supersede a captured dead end.
        from agentgit.store.captured_entries import release_confirmed

        release_confirmed(workspace, confirming)
    return records


def _content_of(workspace: Workspace, entry: Json, dry_run: bool) -> Json:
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
    return content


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
