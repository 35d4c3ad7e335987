"""Git's post-merge and post-checkout hooks, which the shim passes on only during a pull."""

from agentgit.guard.carry import after_pull
from agentgit.service.caller import Caller
from agentgit.service.git_hook import HookCall, Report


def run_hook(caller: Caller, call: HookCall) -> Report:
    after_pull(caller.open_workspace())
    return Report()
