"""The settings that choose what a client's hooks tell an agent."""

from agentgit.workspace.config import Section
from agentgit.workspace.workspace import Workspace

BRIEF = "brief"  # when a session starts
WARN = "warn"  # the records about a file that is read or edited
REMIND = "remind"  # at a stop, to record something
PROMPTS = (BRIEF, WARN, REMIND)


def team_settings(workspace: Workspace) -> Section:
    """Returns the `clients` section of the team's file, and refuses an unknown key in it."""
    return workspace.config.section("clients").only((*PROMPTS, "budget"))


def is_on(workspace: Workspace, prompt: str) -> bool:
    """Tells whether a prompt is wanted. A person's git config outranks the team's file."""
    if f"agent.{prompt}" in workspace.repo.config:
        return workspace.repo.flag(f"agent.{prompt}")
    return team_settings(workspace).flag(prompt, True)
