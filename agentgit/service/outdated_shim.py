"""What every git hook does first: see whether its shim is this release's, and act if it is not."""

from contextlib import suppress

from agentgit.errors import AgentGitError
from agentgit.guard.shim import current_checksum
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall
from agentgit.system.process import Done


def catch_up(caller: Caller, hook: str, call: HookCall, shim_checksum: str | None) -> Done | None:
    """Run the other tools that an outdated shim skips, and update the shims.

    Return how those tools ended, if there were any to run. It never raises: an outdated shim still
    works, and the next hook tries again.
    """
    skipped_tools = None
    with suppress(AgentGitError, OSError):
        if shim_checksum == current_checksum():
            return None
        # Imported late: this happens once after an upgrade, and every commit loads this module.
        from agentgit.guard import install, old_shims

        workspace = caller.open_for_hook()
        skipped_tools = old_shims.run_skipped_tools(workspace, hook, call.arguments, call.stdin)
        if not workspace.read_only:
            install.update_shims(workspace)
    return skipped_tools
