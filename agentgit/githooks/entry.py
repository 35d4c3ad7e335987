"""Runs one git hook for a shim. It bypasses the command line's parser, since commits wait."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module

from agentgit.errors import AgentGitError
from agentgit.githooks.findings_view import print_report
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall, RefusedError, Report
from agentgit.service.outdated_shim import catch_up
from agentgit.system.terminal import complain

# The one exit status that stops the user's command. A shim takes any other but 0 for a crash.
REFUSED = 77

# The module that does each hook's work. Only the one that is needed is imported.
_SERVICE_MODULES = {
    "pre-commit": "agentgit.service.pre_commit_hook",
    "commit-msg": "agentgit.service.commit_msg_hook",
    "post-commit": "agentgit.service.post_commit_hook",
    "pre-push": "agentgit.service.pre_push_hook",
    "post-merge": "agentgit.service.post_pull_hook",
    "post-checkout": "agentgit.service.post_pull_hook",
    "post-index-change": "agentgit.service.post_index_change_hook",
}


def main() -> None:
    """Run the hook that the first argument names, and exit."""
    gc.disable()
    try:
        status = run_hook(sys.argv[1], sys.argv[2:])
    except KeyboardInterrupt:
        status = REFUSED
    os._exit(status)  # tearing the interpreter down takes longer than most hooks


def run_hook(name: str, arguments: Sequence[str]) -> int:
    """Return `REFUSED` if git must stop, or else 0."""
    if name not in _SERVICE_MODULES:
        return 0
    # They are taken out of the environment, so that a check's own git commands inherit neither.
    shim_checksum = os.environ.pop("AGENTGIT_SHIM", None)
    git_pid = os.environ.pop("AGENTGIT_GIT_PID", "")
    stdin = sys.stdin.buffer.read() if name == "pre-push" else b""
    call = HookCall(arguments, stdin, git_pid)
    caller = Caller()
    try:
        if others := catch_up(caller, name, call, shim_checksum):
            sys.stderr.buffer.write(others.out + others.err)
            sys.stderr.flush()
            if others.code and not name.startswith("post-"):
                return REFUSED
        caller.prepare()  # git looks for the repository while the module is imported
        run: Callable[[Caller, HookCall], Report] = import_module(_SERVICE_MODULES[name]).run_hook
        report = run(caller, call)
        with suppress(OSError):  # the verdict stands even if nobody is reading
            print_report(report, sys.stderr)
        return REFUSED if report.blocks else 0
    except RefusedError as error:
        complain("error", str(error))
        return REFUSED
    except AgentGitError as error:
        complain("warning", str(error))
        return 0
    finally:
        for warning in caller.warnings:
            complain("warning", warning)
