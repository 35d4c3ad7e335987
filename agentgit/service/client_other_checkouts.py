"""Follows an agent's shell commands into other checkouts, and credits what it did there."""

import os

from agentgit.authorship import shell_watch
from agentgit.authorship.hook_state import HookState
from agentgit.authorship.other_checkouts import (
    checkouts_of,
    enclosing_repository,
    visited_checkouts,
)
from agentgit.authorship.pending_edits import settle_waiting_edits
from agentgit.model.client_events import AfterCommand, BeforeCommand
from agentgit.service.client_hook_context import HookRun
from agentgit.shell.command_hints import Hints

_MAX_WORDS = 200


def watch_command(run: HookRun, event: BeforeCommand | AfterCommand, hints: Hints) -> None:
    """Watches the checkouts that the command enters or writes to, as its own is watched."""
    if isinstance(event, BeforeCommand) and hints.uses_history:  # it may remove a worktree
        for workspace in visited_checkouts(run.state):
            with run.step():
                settle_waiting_edits(workspace)
    if hints.only_reads:
        return
    named = [os.path.join(event.folder, word) for word in hints.named[:_MAX_WORDS]]
    written = [os.path.join(event.folder, word) for word in hints.written[:_MAX_WORDS]]
    places = [event.folder, *filter(os.path.isdir, named), *written]
    for workspace in checkouts_of(run.state, places + enclosing_repository(run.state)):
        state = HookState(workspace, run.session.subagent)
        with run.step():
            if isinstance(event, BeforeCommand):
                state.share_model()
                shell_watch.before_command(state, event.call_id, hints)
            else:
                shell_watch.after_command(state, event.call_id, hints)
