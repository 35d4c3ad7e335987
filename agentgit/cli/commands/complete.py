"""List what the last word may become. The completion scripts call this."""

from agentgit.cli.completion import candidates
from agentgit.cli.output import say
from agentgit.cli.parser import Call, Parser

HIDDEN = True
TAKES_PATHS = True


def configure(parser: Parser) -> None:
    """The words follow `--`."""


def run(call: Call) -> int:
    found = candidates(call.paths or [])
    say(*found)
    return 0 if found else 1
