"""Git's post-index-change hook, which the shim passes on when lefthook has replaced a shim."""

from agentgit.guard.install import reclaim_hooks
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall, Report


def run_hook(caller: Caller, call: HookCall) -> Report:
    reclaim_hooks(caller.open_workspace())
    return Report()
