"""Run one git hook. A shim calls this when the Python that installed it is gone."""

import argparse

from agentgit.cli.parser import Call, Parser
from agentgit.githooks.entry import run_hook

HIDDEN = True


def configure(parser: Parser) -> None:
    parser.add_argument("name")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)


def run(call: Call) -> int:
    return run_hook(call.name, call.arguments)
