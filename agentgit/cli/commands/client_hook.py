"""Answer one of a coding client's hooks. The settings that `connect` writes call this."""

from agentgit.agents import entry
from agentgit.cli.parser import Call, Parser

HIDDEN = True


def configure(parser: Parser) -> None:
    parser.add_argument("client", choices=entry.ADAPTERS)


def run(call: Call) -> int:
    return entry.main([call.client])
