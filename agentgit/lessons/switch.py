"""The settings that turn off warnings of a repeat, and the capture of abandoned attempts."""

from agentgit.workspace.workspace import Workspace


def warns_of_repeats(workspace: Workspace) -> bool:
    """A person's git config outranks the team's file. `check --dead-ends` heeds neither."""
    return _is_on(workspace, "repeats")


def captures_attempts(workspace: Workspace) -> bool:
    return _is_on(workspace, "capture")


def _is_on(workspace: Workspace, name: str) -> bool:
    if f"agent.{name}" in workspace.repo.config:
        return workspace.repo.flag(f"agent.{name}")
    return workspace.config.section("lessons").only(("repeats", "capture")).flag(name, True)
