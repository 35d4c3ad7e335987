"""How the user wants output to look."""

from agentgit.git.output_settings import colour_mode, pager_command
from agentgit.git.repo import Repo
from agentgit.service.caller import Caller
from agentgit.system.terminal import TerminalSettings
from agentgit.workspace.writer import current_writer

__all__ = ["TerminalSettings", "is_an_agent", "terminal_settings"]


def terminal_settings(caller: Caller, paged: bool = False) -> TerminalSettings:
    """Return git's settings for output. Finding the pager takes a process, so only if `paged`."""
    if caller.colour and not paged:
        return TerminalSettings(caller.colour)
    repo = Repo(caller.folder)
    return TerminalSettings(colour_mode(repo), pager_command(repo) if paged else None)


def is_an_agent(caller: Caller) -> bool:
    """Whether the environment names an agent. Some clients run their commands in a terminal."""
    return current_writer(Repo(caller.folder)).is_agent
