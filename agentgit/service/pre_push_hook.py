"""Git's pre-push hook: publishes records with the push, or checks a push that holds them."""

from contextlib import suppress

from agentgit.authorship.commit_notes import NOTE, waiting_files
from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.guard.hook_problems import warn_of_hook_problems
from agentgit.guard.pre_push import (
    check_pushed_records,
    mirror_deletions,
    publish_with_push,
    record_updates,
)
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall, Report, refusing_on_error


def run_hook(caller: Caller, call: HookCall) -> Report:
    """Refuse only a push that holds records. For any other, an error is just a warning."""
    workspace = caller.open_for_hook()
    remote, url, *_ = [*call.arguments, "", ""]
    with refusing_on_error():
        deletions = mirror_deletions(workspace, remote, url)
    if updates := record_updates(call.stdin) + deletions:
        # Nothing is written or published here: moving the refs under the push would fail it.
        with refusing_on_error():
            check_pushed_records(workspace, remote, url, updates)
        if waiting_files(workspace, NOTE):
            workspace.warn("the latest commits' records are not in this push; run `git agent push`")
    else:
        settle_pending_edits(workspace)
        publish_with_push(workspace, remote, url)
    with suppress(OSError):
        warn_of_hook_problems(workspace)
    return Report()
