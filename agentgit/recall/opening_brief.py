"""What an agent is told when its session starts, and again after its context is compacted."""

from agentgit.index.building import RECORDS
from agentgit.index.index import Index
from agentgit.recall.brief import LEAST_BUDGET, brief
from agentgit.recall.partial_index import partial_index_while_building
from agentgit.recall.prompt_settings import BRIEF, PROMPTS, is_on, team_settings
from agentgit.recall.start_background_jobs import fetch_and_prepare
from agentgit.store.merge_fetched import never_fetched
from agentgit.store.refs import record_refs
from agentgit.store.remote_sync import RemoteSync
from agentgit.workspace.workspace import Workspace

OPENING_BUDGET = 500  # tokens; every session pays them, whatever its work
_HOW_TO = (
    "agentgit keeps this project's decisions and dead ends. Record yours as you go, with the "
    "agentgit `journal` tool or `git agent journal`."
)
_READ_ONLY = "agentgit (read-only here):"
_NOT_FETCHED = "The team's records could not be fetched, so some may exist that are not here."


def opening_brief(workspace: Workspace) -> str:
    """Returns how to record, and the brief. It is empty if the brief is switched off."""
    if not is_on(workspace, BRIEF):
        return ""
    index = partial_index_while_building(workspace, RECORDS) or Index(workspace)
    found = brief(index, budget=_budget(workspace), unasked=True)
    lines = [_READ_ONLY if workspace.read_only else _HOW_TO]
    if never_fetched(workspace, index.refs):
        lines.append(_NOT_FETCHED)
    if not found.is_empty:
        lines.append(found.text)
    return "\n".join(lines)


def fetch_if_not_set_up(workspace: Workspace) -> None:
    """Fetches records for the brief, since git's own fetches bring none until `init`."""
    if workspace.remote and not never_fetched(workspace, record_refs(workspace.repo)):
        return
    if workspace.choose_remote():
        fetch_and_prepare(RemoteSync(workspace, None, workspace.long_time_limit))


def check_prompt_settings(workspace: Workspace) -> None:
    """Raises the error that a hook would meet in the settings, and would keep to itself."""
    _budget(workspace)
    for prompt in PROMPTS:
        is_on(workspace, prompt)


def _budget(workspace: Workspace) -> int:
    settings = team_settings(workspace)
    budget = int(settings.number("budget", OPENING_BUDGET))
    if budget < LEAST_BUDGET:
        raise settings.error("budget", f"it holds nothing; give {LEAST_BUDGET} or more")
    return budget
