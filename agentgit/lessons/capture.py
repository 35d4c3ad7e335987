"""Stores a session's abandoned attempts when the agent stops, and asks it for the reasons."""

from agentgit.authorship.hook_state import HookState
from agentgit.lessons.attempt_records import attempt_content
from agentgit.lessons.session_attempts import ATTEMPTS, session_tracker
from agentgit.lessons.warning_text import quoted
from agentgit.store.captured_entries import store_held
from agentgit.system.files import read_state, remove, write_state

_UNASKED = (ATTEMPTS, "unasked.json")
_MAX_ASKED = 3  # at one stop
_MAX_QUOTED = 160
_OPENING = (
    "agentgit: you took code out after a command failed. It is kept as a provisional dead end, "
    "on this machine only:"
)
_REQUEST = (
    "If the approach was wrong, say why in a sentence, which shares it with the team: "
    '`git agent confirm ID --reason "..."`, or the agentgit `journal` tool with a dead_end that '
    "`supersedes` ID. If it was only a slip: `git agent retire ID`. You will not be asked again."
)


def capture_attempts(state: HookState) -> None:
    """Writes a held, provisional dead end for each attempt whose code has not come back."""
    if not state.has(ATTEMPTS):
        return
    workspace = state.workspace
    with session_tracker(state) as tracker:
        found = (attempt_content(workspace, *attempt) for attempt in tracker.abandoned())
        if not (contents := [content for content in found if content]):
            return
        unasked = read_state(state.file(*_UNASKED))
        for record in store_held(workspace, contents):
            failure = quoted(record.field_text("failure_mode"), _MAX_QUOTED)
            unasked[record.short_id] = f"{quoted(record.paths[0], _MAX_QUOTED)}, after {failure}"
        write_state(state.file(*_UNASKED), unasked)


def request_for_reasons(state: HookState) -> str:
    """Returns, once, the request to explain what was captured; otherwise the empty string."""
    unasked = read_state(state.file(*_UNASKED))
    if not unasked:
        return ""
    remove(state.file(*_UNASKED))
    listed = [f"  {short_id}: in {what}" for short_id, what in unasked.items()]
    return "\n".join([_OPENING, *listed[-_MAX_ASKED:], _REQUEST])
