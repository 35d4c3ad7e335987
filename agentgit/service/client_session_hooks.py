"""What agentgit does when an agent's session starts, and when the agent stops."""

from agentgit.authorship.old_sessions import forget_old_sessions
from agentgit.authorship.pending_edits import settle_waiting_edits
from agentgit.clients.hook_failures import clear_hook_failure
from agentgit.lessons.capture import capture_attempts, request_for_reasons
from agentgit.lessons.keep_learning import catch_up_in_passing
from agentgit.model.client_events import Effect, Stopping
from agentgit.recall.file_warnings import check_files_again
from agentgit.recall.opening_brief import fetch_if_not_set_up, opening_brief
from agentgit.recall.prompt_settings import REMIND, is_on
from agentgit.recall.refusal_notice import refusal_notice
from agentgit.recall.stop_reminder import stop_reminder
from agentgit.service.client_hook_context import HookRun
from agentgit.store.auto_publish import publish_quietly
from agentgit.store.refusal import PublishRefusedError
from agentgit.tracking.prewarm import trace_in_background


def start(run: HookRun) -> None:
    workspace = run.workspace
    if workspace.read_only:
        give_brief(run)
        return
    with run.step():
        clear_hook_failure(workspace)
        run.state.begin_watching()
        forget_old_sessions(run.state)
    with run.step():
        settle_waiting_edits(workspace)
    with run.step():
        fetch_if_not_set_up(workspace)
    with run.step():
        catch_up_in_passing(workspace)
    give_brief(run)
    trace_in_background(workspace)


def give_brief(run: HookRun) -> None:
    with run.step():
        run.tell(opening_brief(run.workspace))


def stop(run: HookRun, event: Stopping) -> None:
    with run.step():
        settle_waiting_edits(run.workspace)
    with run.step():
        capture_attempts(run.state)
    run.state.end_turn()
    check_files_again(run.state)
    if event.may_be_sent_back:
        with run.step():
            request = request_for_reasons(run.state) if is_on(run.workspace, REMIND) else ""
            run.tell(request or stop_reminder(run.state), Effect.SEND_BACK)

    def tell_of(refusal: PublishRefusedError) -> None:
        if event.may_be_sent_back:
            with run.step():
                run.tell(refusal_notice(run.state, refusal), Effect.SEND_BACK)

    publish_quietly(run.workspace, on_refusal=tell_of)
