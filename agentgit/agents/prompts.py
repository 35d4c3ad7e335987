"""What the hooks tell an agent: the brief, the records about a file, and a reminder."""

from __future__ import annotations

from agentgit.agents.events import fingerprint
from agentgit.authorship.edit_log import working_file
from agentgit.clients.catalog import EDIT
from agentgit.system.files import read_state, write_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.authorship.edit_watch import Watch
    from agentgit.workspace.config import Section
    from agentgit.workspace.workspace import Workspace

PROMPTS = BRIEF, WARN, REMIND = ("brief", "warn", "remind")
CHECKED = "checked"  # a folder: the files whose records have been looked for lately
_NOTES = "files"  # a folder: what that look found, for each

_MOST_FILES = 10  # in one tool call
_HOW_TO = (
    "agentgit keeps this project's decisions and dead ends. Record yours as you go, with the "
    "agentgit `journal` tool or `git agent journal`, anchored to the lines that they explain."
)
_HELD_BACK = (
    "Nothing was changed yet. This is not a refusal, and comes only once: if your change still "
    "makes sense in the light of these records, make the same call again."
)
_REMINDER = (
    "agentgit: you changed code in this session and recorded nothing. If you made a decision or "
    "met a dead end that the next person should know of, record it now with the agentgit "
    "`journal` tool or `git agent journal`, or leave a handoff with `debrief`. If there is "
    "nothing worth keeping, just finish. You will not be asked again."
)


def _team_settings(workspace: Workspace) -> Section:
    return workspace.config.section("clients").only((*PROMPTS, "budget"))


def is_on(workspace: Workspace, prompt: str) -> bool:
    """A person's git config outranks the team's file."""
    if f"agent.{prompt}" in workspace.repo.config:
        return workspace.repo.flag(f"agent.{prompt}")
    return _team_settings(workspace).flag(prompt, True)


def brief_budget(workspace: Workspace) -> int:
    from agentgit.recall.brief import DEFAULT_BUDGET, LEAST_BUDGET

    settings = _team_settings(workspace)
    if (budget := int(settings.number("budget", DEFAULT_BUDGET))) < LEAST_BUDGET:
        raise settings.error("budget", f"it holds nothing; give {LEAST_BUDGET} or more")
    return budget


def opening_brief(workspace: Workspace) -> str:
    if not is_on(workspace, BRIEF):
        return ""
    from agentgit.index.building import RECORDS
    from agentgit.index.index import Index
    from agentgit.recall.background_index import newest_meanwhile
    from agentgit.recall.brief import brief
    from agentgit.store.merge_fetched import never_fetched

    index = newest_meanwhile(workspace, RECORDS) or Index(workspace)
    found = brief(index, budget=brief_budget(workspace))
    lines = [_HOW_TO] if not workspace.read_only else ["agentgit (read-only here):"]
    if never_fetched(workspace, index.refs):
        lines.append(
            "The team's records could not be fetched, so some may exist that are not here."
        )
    return "\n".join([*lines, *([] if found.is_empty else [found.text])])


def fetch_first(workspace: Workspace) -> None:
    """Until `init`, git's own fetches bring no records. Fetching one publishes nothing."""
    from agentgit.recall.background_index import fetch_and_prepare
    from agentgit.store.exchange import Exchange
    from agentgit.store.merge_fetched import never_fetched, record_refs

    wanted = not workspace.remote or never_fetched(workspace, record_refs(workspace.repo))
    if wanted and workspace.choose_remote():
        fetch_and_prepare(Exchange(workspace, None, 6 * workspace.time_limit))


def warning(watch: Watch, paths: list[str], action: str) -> str:
    """The dead ends and standing decisions about these files that the agent has not been shown.

    A file with many shows the most pertinent, and each of the rest when an edit reaches its lines.
    """
    is_edit = action == EDIT
    names = {path: fingerprint([watch.event.subagent, path]) for path in paths[:_MOST_FILES]}
    if not all(watch.has(CHECKED, name) for name in names.values()) and _must_wait(watch):
        return ""
    unchecked = [path for path, name in names.items() if watch.mark(CHECKED, name)]
    notes = {path: read_state(watch.file(_NOTES, name)) for path, name in names.items()}

    def reached(path: str) -> list[str]:
        return _reached(watch, path, notes[path].get("held", {})) if is_edit else []

    due = [path for path in names if path in unchecked or reached(path)]
    if not due or not is_on(watch.workspace, WARN):
        return ""
    from agentgit.agents.file_records import FileRecords

    records = FileRecords(watch)
    for path in due:
        held = notes[path].setdefault("held", {})
        if path in unchecked and notes[path].get("stamp") != records.stamp:
            held |= records.show_first(path, held)
            notes[path]["stamp"] = records.stamp
        ids = reached(path)
        held |= dict.fromkeys(ids, "")
        write_state(watch.file(_NOTES, names[path]), notes[path])
        records.show(path, ids)
    text = records.text()
    return f"{text}\n{_HELD_BACK}" if text and is_edit else text


def _must_wait(watch: Watch) -> bool:
    """If so, nothing is marked as said, and a later call says it."""
    from agentgit.index.building import holds_up_hooks

    return holds_up_hooks(watch.workspace)


def _reached(watch: Watch, path: str, held: dict[str, str]) -> list[str]:
    """Of the records held over, those on lines that the edit touches."""
    if not any(held.values()):
        return []
    from agentgit.anchors.line_hashes import line_key

    lines = (working_file(watch.root, path) or b"").decode(errors="replace").splitlines()
    keys = {line_key(line.encode()) for line in watch.event.replaces(lines)}
    return [key for key, own in held.items() if not keys.isdisjoint(own.split())]


def reminder(watch: Watch) -> str:
    """Once a session, if it changed code and recorded nothing."""
    workspace = watch.workspace
    if watch.event.is_repeated_stop or not watch.has("edited") or watch.has("reminded"):
        return ""
    if not is_on(workspace, REMIND) or _must_wait(watch):
        return ""
    from agentgit.index.index import Index
    from agentgit.index.queries import Filter, select

    recorded = select(Index(workspace), Filter(sessions=[workspace.writer.session]), 1)
    return _REMINDER if watch.mark("reminded") and not recorded else ""
