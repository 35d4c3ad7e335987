"""Keeps a session's `AttemptTracker` between one run of a hook and the next."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentgit.authorship.edit_watch import FileChange
from agentgit.authorship.hook_state import PRIVATE_MODE, HookState
from agentgit.lessons.attempts import AttemptTracker, Removal
from agentgit.lessons.switch import captures_attempts
from agentgit.system.files import read_state, write_atomically
from agentgit.system.locks import Lock
from agentgit.workspace.workspace import Workspace

ATTEMPTS = "attempts"  # a folder in the session's state, which a purge deletes
_TRACKER = (ATTEMPTS, "tracker.json")
_PATIENCE_S = 5


@contextmanager
def session_tracker(state: HookState) -> Iterator[AttemptTracker]:
    """Yields the session's tracker, and saves it afterwards. Subagents share it."""
    with Lock(state.file("attempts.lock"), _PATIENCE_S):
        tracker = saved_tracker(state)
        yield tracker
        saved = json.dumps(tracker.as_json()).encode()
        write_atomically(state.file(*_TRACKER), saved, PRIVATE_MODE)


def saved_tracker(state: HookState) -> AttemptTracker:
    """Returns the tracker, to be read. In a session with no hooks, it has seen nothing."""
    return AttemptTracker(read_state(state.file(*_TRACKER)))


def note_changes(state: HookState, changes: Sequence[FileChange]) -> None:
    """Takes in the session's edits. Code that may have been given up is hashed while it is here."""
    if not changes:
        return
    with session_tracker(state) as tracker:
        for change in changes:
            if removal := tracker.edited(*change):
                _keep(state.workspace, tracker, removal)


def _keep(workspace: Workspace, tracker: AttemptTracker, removal: Removal) -> None:
    # Imported late: it loads the redactor and the anchors, and few edits take out failed code.
    from agentgit.lessons.attempt_records import evidence_of

    if captures_attempts(workspace):
        tracker.attach(removal, evidence_of(workspace, removal))
