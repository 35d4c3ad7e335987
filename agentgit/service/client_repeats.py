"""Has a client's hook look for repeated dead ends."""

from collections.abc import Sequence

from agentgit.authorship.edit_watch import FileChange
from agentgit.model.client_events import Effect
from agentgit.model.file_edit import FileEdit
from agentgit.service.client_hook_context import HookRun


def hold_back_repeat(run: HookRun, edits: Sequence[FileEdit]) -> None:
    if edits:
        # Imported late: it loads the matcher and SQLite, which no other hook of an edit needs.
        from agentgit.lessons.session_warnings import repeat_before_edit

        run.tell(repeat_before_edit(run.state, edits), Effect.HOLD_BACK)


def tell_of_repeat(run: HookRun, changes: Sequence[FileChange]) -> None:
    if changes:
        # Imported late: it loads the matcher and SQLite, and most commands change nothing.
        from agentgit.lessons.session_warnings import repeat_after_command

        run.tell(repeat_after_command(run.state, changes))
