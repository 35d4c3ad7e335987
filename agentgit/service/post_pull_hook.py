"""Git's post-merge and post-checkout hooks, which the shim passes on only during a pull."""

from agentgit.guard.post_pull import fetch_after_pull
from agentgit.lessons.keep_learning import catch_up_in_passing
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall, Report


def run_hook(caller: Caller, call: HookCall) -> Report:
    workspace = caller.open_workspace()
    fetch_after_pull(workspace)
    catch_up_in_passing(workspace)
    return Report()
