"""What agentgit does before and after an agent's shell command."""

from agentgit.authorship import shell_watch
from agentgit.authorship.command_changes import CommandChanges
from agentgit.authorship.command_files import files_named_by
from agentgit.authorship.pending_edits import settle_waiting_edits
from agentgit.lessons.command_results import note_command
from agentgit.lessons.session_attempts import note_changes, session_tracker
from agentgit.model import codex_patch
from agentgit.model.client_events import AfterCommand, BeforeCommand, Effect
from agentgit.model.ids import RepoPath
from agentgit.recall.file_warnings import (
    PlannedEdit,
    check_files_again,
    warning_after_read,
    warning_before_edit,
)
from agentgit.service.client_hook_context import HookRun
from agentgit.service.client_other_checkouts import watch_command
from agentgit.service.client_repeats import hold_back_repeat, tell_of_repeat
from agentgit.shell.command_hints import Hints
from agentgit.system.files import write_state
from agentgit.workspace.writer import shell_owner_file


def before_command(run: HookRun, event: BeforeCommand) -> None:
    repo = run.workspace.repo
    hints = Hints(event.command)
    paths = files_named_by(repo, event.folder, hints.written)
    with run.step():
        if "apply_patch" in hints.programs:
            edits = [edit.under(event.folder) for edit in codex_patch.file_edits(event.command)]
            hold_back_repeat(run, edits)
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
    with run.step():
        watch_command(run, event, hints)
    if not hints.only_reads:
        shell_watch.before_command(run.state, event.call_id, hints)


def after_command(run: HookRun, event: AfterCommand) -> None:
    hints = Hints(event.command)
    with run.step():
        watch_command(run, event, hints)
    if not hints.only_reads:
        changes = CommandChanges(run.state, event.call_id)
        touched = shell_watch.after_command(run.state, event.call_id, hints)
        with run.step():
            _note_changes(run, event, hints, changes, touched)
        with run.step():
            _note_result(run, event)
    elif event.takes_context and not hints.uses_history:
        paths = files_named_by(run.workspace.repo, event.folder, hints.named)
        run.tell(warning_after_read(run.state, paths))
    if hints.uses_history:  # it may have brought records, or other code
        check_files_again(run.state)
    if "git" in hints.programs and "revert" in event.command.lower():  # before the next edit
        # Imported late: it loads the index, and few commands revert.
        from agentgit.lessons.keep_learning import catch_up_in_passing

        with run.step():
            catch_up_in_passing(run.workspace)


def _note_changes(
    run: HookRun,
    event: AfterCommand,
    hints: Hints,
    command: CommandChanges,
    touched: list[RepoPath],
) -> None:
    """What a checkout or a stash moved in or out was neither written nor given up."""
    if command.moved_head():
        with session_tracker(run.state) as tracker:
            tracker.committed()
    elif "stash" not in hints.words:
        changes = command.of(touched)
        note_changes(run.state, changes)
        if event.takes_context:
            tell_of_repeat(run, changes)


def _note_result(run: HookRun, event: AfterCommand) -> None:
    if not event.takes_context:  # it was interrupted
        return
    with session_tracker(run.state) as tracker:
        code_failed = note_command(tracker, event.command, event.output, event.failed)
    # Where the client does not tell, any command that does more than read may have failed.
    if code_failed or event.failed is not False:
        # Imported late: it loads the index, and most commands succeed.
        from agentgit.lessons.session_reminders import reminder_at_error

        run.tell(reminder_at_error(run.state, event.output))
