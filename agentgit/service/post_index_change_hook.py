"""Git's post-index-change hook, which the shim passes on when a script has replaced a shim."""

from agentgit.guard.install import reclaim_hooks
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall, Report


def run_hook(caller: Caller, call: HookCall) -> Report:
    workspace = caller.open_for_hook()
    if not workspace.read_only:
        reclaim_hooks(workspace)
    return Report()
