"""Set what coding agents may do here, in each client's own rules.

Each profile adds to the one before:
  read-only         reading and queries
  local-changes     edits, builds, tests and commits
  external-changes  pushes, and other changes outside the machine
  full-access       everything else
Below the last, force-pushes, skipping hooks, `forget --purge` and changing the profile
are denied. This is a guard rail, not a sandbox.
"""

import sys
from argparse import REMAINDER
from collections.abc import Callable

from agentgit.cli.output import emit
from agentgit.cli.parser import Call, Parser
from agentgit.service.known_clients import CLIENTS, client_name
from agentgit.service.permission_hook import DECISIONS, PROFILES, check_tool_call

WRITES = True


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, meaning: str) -> Parser:
        return actions.add_parser(name, help=meaning, description=meaning)

    apply = action("apply", "write a profile; rules, lists and clients from earlier applies stay")
    apply.add_argument(
        "profile", nargs="?", choices=PROFILES, metavar="PROFILE", help=", ".join(PROFILES)
    )

    def repeatable(flag: str, value: str, meaning: str, read: Callable[[str], str] = str) -> None:
        apply.add_argument(
            flag, action="append", default=[], type=read, metavar=value, help=meaning
        )

    repeatable("--client", "CLIENT", f"{', '.join(CLIENTS)} (default: those in use)", client_name)
    for decision in DECISIONS:
        repeatable(f"--{decision}", "RULE", f"{decision}: a command, Edit(GLOB) or Read(GLOB)")
        repeatable(f"--{decision}-file", "FILE", "the same, from a tracked file, one a line")
    repeatable("--remove", "RULE|FILE", "drop a rule or a list that was given earlier")
    apply.add_argument("--restore", action="store_true", help="put back entries that you deleted")
    action("status", "show the profile, and whether the clients' files are up to date")
    explain = action("explain", "say whether a command is allowed, and why")
    explain.add_argument("command", metavar="COMMAND", help="quote it if it is a chain or a pipe")
    explain.add_argument("words", nargs=REMAINDER, metavar="ARG", help="the rest, if unquoted")
    explain.add_argument("--profile", choices=PROFILES, metavar="PROFILE", help="try this one")
    action("rollback", "undo the last apply or reset; ten are kept")
    action("reset", "remove everything that apply wrote")
    enforce = action("enforce", "the hook that a client runs before a tool; reads standard input")
    enforce.add_argument("client", choices=CLIENTS, help="whose payload it is")


def run(call: Call) -> None:
    if call.action == "enforce":
        objection = check_tool_call(call.caller, call.client, sys.stdin.buffer.read())
        emit(objection.as_json() if objection else {})
        return
    # Imported late: `enforce` runs before each of an agent's tools, and needs none of this.
    from agentgit.cli.permissions_actions import run_action

    run_action(call)
