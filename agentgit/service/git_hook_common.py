"""What the service modules for git's hooks share: their input, their report and their refusal.

Each of those modules is named `*_hook.py` and has one function, `run_hook(caller, call)`.
They are apart so that each hook imports only what it needs.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.output_settings import colour_mode
from agentgit.guard.findings import Finding, blocks, name_paths
from agentgit.system.terminal import TerminalSettings
from agentgit.workspace.workspace import Workspace

__all__ = ["Finding", "HookCall", "RefusedError", "Report", "name_paths"]


class HookCall(NamedTuple):
    """What git passes to a hook."""

    arguments: Sequence[str] = ()
    stdin: bytes = b""
    git_pid: str = ""  # given only by a shim that can turn a commit's draft into a note


class RefusedError(AgentGitError):
    """An error that must stop the user's git command. After any other, the command goes on."""


class Report(NamedTuple):
    """Findings, with what it takes to show them."""

    findings: Sequence[Finding] = ()
    terminal: TerminalSettings = TerminalSettings()
    is_for_agent: bool = False
    top_folder: str | None = None  # where the suggested commands work, if the user is elsewhere

    @property
    def blocks(self) -> bool:
        """Whether a finding stops the commit."""
        return blocks(self.findings)


def make_report(workspace: Workspace, findings: Sequence[Finding]) -> Report:
    repo = workspace.repo
    # Git runs hooks at the top of the worktree, and notes in GIT_PREFIX where the user is.
    is_elsewhere = repo.env.get("GIT_PREFIX") or repo.cwd != repo.root
    top_folder = repo.root if is_elsewhere else None
    terminal = TerminalSettings(colour_mode(repo))
    return Report(findings, terminal, workspace.writer.is_agent, top_folder)


@contextmanager
def refusing_on_error() -> Iterator[None]:
    """Make any error inside the context one that stops the user's command."""
    try:
        yield
    except AgentGitError as error:
        raise RefusedError(str(error)) from error
