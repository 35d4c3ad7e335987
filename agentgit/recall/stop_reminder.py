"""Asks an agent that changed code and recorded nothing to record something before it stops."""

from agentgit.authorship.hook_state import EDITED, HookState
from agentgit.index.building import holds_up_hooks
from agentgit.index.index import Index
from agentgit.index.queries import Filter, select
from agentgit.recall.prompt_settings import REMIND, is_on

_REMINDED = "reminded"  # a mark in the session's state
_REMINDER = (
    "agentgit: you changed code in this session and recorded nothing. If you made a decision or "
    "met a dead end that the next person should know of, record it now with the agentgit "
    "`journal` tool or `git agent journal`, or leave a handoff with `debrief`. If there is "
    "nothing worth keeping, just finish. You will not be asked again."
)


def stop_reminder(state: HookState) -> str:
    """Returns the reminder at most once in a session, and otherwise the empty string."""
    workspace = state.workspace
    if not state.has(EDITED) or state.has(_REMINDED):
        return ""
    if not is_on(workspace, REMIND) or holds_up_hooks(workspace):
        return ""
    recorded = select(Index(workspace), Filter(sessions=[workspace.writer.session]), 1)
    is_first_time = state.mark(_REMINDED)
    return _REMINDER if is_first_time and not recorded else ""
