"""What agentgit does at each event in an agent's session. A failure never reaches the agent.

The hooks around an edit must be quick, so they are handled here, with few imports. The other
handlers are in `client_shell_hooks` and `client_session_hooks`, which load only when needed.
"""

from agentgit.authorship import edit_watch
from agentgit.authorship.hook_state import HookState
from agentgit.authorship.other_checkouts import checkouts_of, forget_visits, visited_checkouts
from agentgit.authorship.pending_edits import settle_waiting_edits
from agentgit.authorship.working_files import repository_paths
from agentgit.clients.mcp_callers import announce_call
from agentgit.errors import AgentGitError
from agentgit.lessons.session_attempts import note_changes
from agentgit.model.client_events import (
    AfterCommand,
    AfterEdit,
    AfterRead,
    BeforeCommand,
    BeforeEdit,
    BeforeMcpCall,
    ClientEvent,
    ClientSession,
    Compacted,
    Effect,
    PromptSubmitted,
    Reply,
    SessionStarted,
    Stopping,
    SubagentStarted,
)
from agentgit.recall.file_warnings import PlannedEdit, warning_after_read, warning_before_edit
from agentgit.service.caller import Caller
from agentgit.service.client_hook_context import HookRun
from agentgit.service.client_repeats import hold_back_repeat
from agentgit.workspace.writer import client_writer

_BRIEF_IS_LOST = "compacted"  # a mark in the session's state


def handle_event(caller: Caller, session: ClientSession, event: ClientEvent) -> Reply | None:
    """Does what the event calls for. Returns what to tell the model, if anything."""
    try:
        workspace = caller.open_for_hook()
        workspace.writer = client_writer(
            workspace.repo, session.client, session.runtime, session.id, session.model
        )
        run = HookRun(workspace, session)
    except (AgentGitError, OSError, ValueError):  # the agent is not in a checkout
        return None

    if workspace.read_only:  # nothing can be remembered, so nothing else could be said only once
        if isinstance(event, SessionStarted | SubagentStarted):
            with run.step():
                _handle_session_event(run, event)
        return run.reply

    with run.step():
        run.state.share_model()
    if session.may_lack_start and _takes_context(event):
        with run.step():
            if run.state.begin_watching():
                _handle_session_event(run, SessionStarted())
    if _takes_context(event) and run.state.has(_BRIEF_IS_LOST):
        with run.step():
            run.state.unmark(_BRIEF_IS_LOST)
            _handle_session_event(run, Compacted())
    with run.step():
        if isinstance(event, Stopping):
            _end_turn_in_other_checkouts(run)
    with run.step():
        _handle(run, event)
    with run.step():
        if isinstance(event, BeforeEdit | AfterEdit | AfterRead):
            _handle_in_other_checkouts(run, event)
    return run.reply


def _handle_in_other_checkouts(run: HookRun, event: BeforeEdit | AfterEdit | AfterRead) -> None:
    """A file may lie in a linked worktree or another repository, which has its own records."""
    if run.reply and isinstance(event, BeforeEdit):  # it is held back already
        return
    for workspace in checkouts_of(run.state, event.files):
        there = HookRun(workspace, run.session)
        there.state.share_model()
        _handle(there, event)
        if there.reply:
            run.tell(there.reply.text, there.reply.effect)


def _end_turn_in_other_checkouts(run: HookRun) -> None:
    for workspace in visited_checkouts(run.state):
        settle_waiting_edits(workspace)
        HookState(workspace).end_turn()
    forget_visits(run.state)


def _handle(run: HookRun, event: ClientEvent) -> None:
    match event:
        case SessionStarted() | SubagentStarted() | Stopping():
            _handle_session_event(run, event)
        case PromptSubmitted():
            _at_prompt(run, event)
        case Compacted():
            _note_compaction(run, event)
        case AfterRead():
            paths = repository_paths(run.workspace.repo, event.files)
            run.tell(warning_after_read(run.state, paths))
        case BeforeEdit():
            _before_edit(run, event)
        case AfterEdit():
            _after_edit(run, event)
        case BeforeCommand() | AfterCommand():
            _handle_shell_event(run, event)
        case BeforeMcpCall():
            session = run.session
            announce_call(run.workspace, session.client, session.id, event.tool, event.arguments)


def _before_edit(run: HookRun, event: BeforeEdit) -> None:
    paths = repository_paths(run.workspace.repo, event.files)
    if not paths:
        return
    with run.step():
        hold_back_repeat(run, event.edits)
    with run.step():
        edit = PlannedEdit(event.new_content, event.old_lines)
        run.tell(warning_before_edit(run.state, paths, edit), Effect.HOLD_BACK)
    if not run.reply:
        edit_watch.before_edit(run.state, event.call_id, paths)


def _after_edit(run: HookRun, event: AfterEdit) -> None:
    if paths := repository_paths(run.workspace.repo, event.files):
        note_changes(run.state, edit_watch.after_edit(run.state, event, paths))


def _at_prompt(run: HookRun, event: PromptSubmitted) -> None:
    # Imported late: it loads the index, which the hooks around an edit do without.
    from agentgit.lessons.session_reminders import reminder_at_prompt

    run.tell(reminder_at_prompt(run.state, event.text))


def _note_compaction(run: HookRun, event: Compacted) -> None:
    """No model sees the reply to this event, so the brief waits for a later one."""
    is_new = not event.summary_hash or run.state.mark(event.summary_hash)
    if is_new:
        run.state.mark(_BRIEF_IS_LOST)


def _takes_context(event: ClientEvent) -> bool:
    """Tells whether the brief can come with the reply to this event, in mid-session."""
    if isinstance(event, AfterCommand):
        return event.takes_context
    return isinstance(event, PromptSubmitted | AfterRead | AfterEdit)


def _handle_shell_event(run: HookRun, event: BeforeCommand | AfterCommand) -> None:
    # Imported late: it loads the shell parser, which the hooks around an edit do without.
    from agentgit.service import client_shell_hooks

    if isinstance(event, BeforeCommand):
        client_shell_hooks.before_command(run, event)
    else:
        client_shell_hooks.after_command(run, event)


def _handle_session_event(
    run: HookRun, event: SessionStarted | SubagentStarted | Compacted | Stopping
) -> None:
    # Imported late: it loads the index and the store, which the hooks around an edit do without.
    from agentgit.service import client_session_hooks

    match event:
        case SessionStarted():
            client_session_hooks.start(run)
        case Compacted() | SubagentStarted():
            client_session_hooks.give_brief(run)
        case Stopping():
            client_session_hooks.stop(run, event)
