"""Git's commit-msg hook: adds an agent's trailer, and checks the message."""

from agentgit.guard.commit_msg import check_message
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall, Report, make_report, refusing_on_error


def run_hook(caller: Caller, call: HookCall) -> Report:
    workspace = caller.open_for_hook()
    message_file = call.arguments[0]
    with refusing_on_error():
        return make_report(workspace, check_message(workspace, message_file, call.git_pid))
