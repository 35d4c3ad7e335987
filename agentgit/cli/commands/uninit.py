"""Undo init: remove the hooks, and stop records from travelling. The records stay.

Hooks that were there before go back in their places. Tracked files, holds and settings
that you made yourself are left alone. `git agent init` sets the clone up again.
"""

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.undo_setup import undo_setup

WRITES = True


def configure(parser: Parser) -> None:
    """It takes no arguments."""


def run(call: Call) -> None:
    undone = undo_setup(call.caller, call.dry_run)
    if call.json:
        emit(undone.as_json() | {"dry_run": call.dry_run})
        return
    if undone.hooks:
        say(f"Hooks {'to remove' if call.dry_run else 'removed'}: {', '.join(undone.hooks)}")
    if undone.remote:
        verb = "would no longer" if call.dry_run else "no longer"
        say(f"Records {verb} travel to and from {undone.remote} by themselves")
    if not undone.hooks and not undone.remote:
        say("This clone is not set up, so there is nothing to undo")
    kept = plural(undone.records, "record")
    say(f"Kept under refs/agent/: {kept}, of which {undone.unpublished} unpublished")
    if undone.clients:
        say(f"Still connected: {', '.join(undone.clients)}; `git agent disconnect` ends that")
    if undone.remote:
        say(f"To set it up again: git agent init --remote {undone.remote}")
