"""Git's post-commit hook: notes which lines an agent wrote, and puts back set-aside work."""

from agentgit.guard.post_commit import note_authorship
from agentgit.guard.recovery import recover_if_idle
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall, Report, make_report


def run_hook(caller: Caller, call: HookCall) -> Report:
    workspace = caller.open_workspace()
    note_authorship(workspace)
    # The pre-commit hook recovers too, but `--no-verify` skips it.
    return make_report(workspace, recover_if_idle(workspace))
