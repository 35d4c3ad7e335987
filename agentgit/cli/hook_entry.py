"""Where the shims enter. It bypasses the parser, since every commit waits for it."""

from __future__ import annotations

import gc
import os
import sys

from agentgit.errors import AgentGitError
from agentgit.git.repo import Discovery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.guard.findings import Finding
    from agentgit.workspace.workspace import Workspace

# The one exit status that stops the user's command. A shim takes any other for a crash.
REFUSED = 77


def main() -> None:
    gc.disable()
    try:
        status = run_hook(sys.argv[1], sys.argv[2:])
    except KeyboardInterrupt:
        status = REFUSED
    os._exit(status)  # tearing the interpreter down takes longer than most hooks


def run_hook(name: str, arguments: list[str]) -> int:
    updates = sys.stdin.buffer.read() if name == "pre-push" else b""
    workspace, status = None, 0
    try:
        discovery = Discovery()  # git works while the rest is imported
        from agentgit.workspace.workspace import Workspace

        workspace = Workspace(discovery)
        status = _dispatch(workspace, name, arguments, updates)
    except AgentGitError as error:
        # A push that holds no records has nothing for us to refuse, whatever went wrong.
        refusing = name in ("pre-commit", "commit-msg") or b"refs/agent" in updates
        status = REFUSED if refusing and workspace else 0
        _complain("error" if status else "warning", str(error))
    for warning in workspace.warnings if workspace else ():
        _complain("warning", warning)
    return status


def _dispatch(workspace: Workspace, name: str, arguments: list[str], updates: bytes) -> int:
    if name == "pre-commit":
        from agentgit.guard.runner import Run

        return _verdict(workspace, Run(workspace).judge())
    if name == "commit-msg":
        from agentgit.guard.commit_msg import check_message

        return _verdict(workspace, check_message(workspace, arguments[0]))
    if name == "post-index-change":
        from agentgit.guard.install import reclaim_hooks

        reclaim_hooks(workspace)
        return 0
    from agentgit.guard import carry

    if name == "pre-push":
        from agentgit.authorship.pending_edits import settle_pending_edits

        if b"refs/agent" not in updates:
            settle_pending_edits(workspace)
        carry.before_push(workspace, arguments, updates)
    elif name == "post-commit":
        carry.after_commit(workspace)
        if os.path.isdir(workspace.shared_file("aside")):  # `--no-verify` skipped pre-commit
            from agentgit.guard.recovery import recover_if_idle

            _verdict(workspace, recover_if_idle(workspace))
    elif name in ("post-merge", "post-checkout"):
        carry.after_pull(workspace)
    return 0


def _verdict(workspace: Workspace, findings: list[Finding]) -> int:
    if not findings:
        return 0
    from agentgit.cli.guard_view import report
    from agentgit.guard.findings import blocks

    try:  # noqa: SIM105 - the verdict stands though nobody is listening
        report(workspace, findings, sys.stderr)
    except OSError:
        pass
    return REFUSED if blocks(findings) else 0


def _complain(level: str, message: str) -> None:
    from agentgit.cli.output import complain

    complain(level, message)
