"""The setting that turns warnings of a repeat off."""

from agentgit.workspace.workspace import Workspace


def warns_of_repeats(workspace: Workspace) -> bool:
    """A person's git config outranks the team's file. `check --dead-ends` heeds neither."""
    if "agent.repeats" in workspace.repo.config:
        return workspace.repo.flag("agent.repeats")
    return workspace.config.section("lessons").only(("repeats",)).flag("repeats", True)
