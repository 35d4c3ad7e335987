"""Shows the commands that commits will run, to whoever installs the hooks."""

from collections.abc import Sequence

from agentgit.cli.output import say


def say_commands(commands: Sequence[str]) -> None:
    """The config is code, so whoever switches it on must see what it runs."""
    if commands:
        say("Commits will run these commands from .agentgit.yaml, as you:")
        say(*(f"  {command}" for command in commands))
