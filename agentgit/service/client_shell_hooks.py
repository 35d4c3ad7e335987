"""What agentgit does before and after an agent's shell command."""

from agentgit.authorship import shell_watch
from agentgit.authorship.command_files import files_named_by
from agentgit.authorship.pending_edits import settle_waiting_edits
from agentgit.model import codex_patch
from agentgit.model.client_events import AfterCommand, BeforeCommand, Effect
from agentgit.recall.file_warnings import (
    PlannedEdit,
    check_files_again,
    warning_after_read,
    warning_before_edit,
)
from agentgit.service.client_hook_context import HookRun
from agentgit.shell.command_hints import Hints
from agentgit.system.files import write_state
from agentgit.workspace.writer import shell_owner_file


def before_command(run: HookRun, event: BeforeCommand) -> None:
    repo = run.workspace.repo
    hints = Hints(event.command)
    paths = files_named_by(repo, event.folder, hints.written)
    with run.step():
        edit = PlannedEdit(old_lines=codex_patch.old_lines(event.command))  # it may hold a patch
        run.tell(warning_before_edit(run.state, paths, edit), Effect.HOLD_BACK)
    if run.reply:
        return
    # Some clients do not tell their shell its session, so `git agent` there reads this file.
    write_state(shell_owner_file(repo, run.session.client), {"session": run.session.id})
    if hints.uses_history:
        with run.step():
            settle_waiting_edits(run.workspace)
    if not hints.only_reads:
        shell_watch.before_command(run.state, event.call_id, hints)


def after_command(run: HookRun, event: AfterCommand) -> None:
    hints = Hints(event.command)
    if not hints.only_reads:
        shell_watch.after_command(run.state, event.call_id, hints)
    elif event.takes_context and not hints.uses_history:
        paths = files_named_by(run.workspace.repo, event.folder, hints.named)
        run.tell(warning_after_read(run.state, paths))
    if hints.uses_history:  # it may have brought records, or other code
        check_files_again(run.state)
