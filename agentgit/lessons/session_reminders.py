"""Tells an agent of the dead end that a prompt's words, or a command's error, call to mind."""

from collections.abc import Callable

from agentgit.authorship.hook_state import HookState
from agentgit.index.building import holds_up_hooks
from agentgit.index.index import Index
from agentgit.lessons.known_errors import dead_end_failing_like
from agentgit.lessons.session_warnings import was_told
from agentgit.lessons.similar_plans import dead_end_like
from agentgit.lessons.switch import warns_of_repeats
from agentgit.lessons.warning_text import warning
from agentgit.model.json_hash import json_hash
from agentgit.model.record import DeadEndRecord

_Search = Callable[[Index, str], DeadEndRecord | None]


def reminder_at_prompt(state: HookState, prompt: str) -> str:
    return _reminder(state, dead_end_like, prompt, "This request sounds like")


def reminder_at_error(state: HookState, output: str) -> str:
    return _reminder(state, dead_end_failing_like, output, "This error was met before, in")


def _reminder(state: HookState, search: _Search, text: str, opening: str) -> str:
    """Returns one record at most, and each only once. Repeating its code is still held back."""
    workspace = state.workspace
    if not text.strip() or not warns_of_repeats(workspace) or holds_up_hooks(workspace):
        return ""
    record = search(Index(workspace), text)
    if record is None or was_told(state, record.id):
        return ""
    if not state.mark(json_hash(["reminded", state.subagent]), record.id):
        return ""
    state.mark(state.shown_marks, record.id)
    return f"agentgit: {warning(record, opening=opening)}"
