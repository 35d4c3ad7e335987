"""Set what coding agents may do here, in each client's own rules.

Each profile adds to the one before:
  read-only         reading and queries
  local-changes     edits, builds, tests and commits
  external-changes  pushes, and other changes outside the machine
  full-access       everything else
Below the last, force-pushes, skipping hooks, `forget --purge` and changing the profile
are denied. This is a guard rail, not a sandbox.
"""

from __future__ import annotations

import json
import sys
from argparse import REMAINDER

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.clients.catalog import CLIENTS, client_name
from agentgit.permissions.policy import DECISIONS
from agentgit.permissions.profiles import PROFILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agentgit.model.record import Json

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
        from agentgit.permissions.enforce import answer

        emit(answer(call.client, sys.stdin.buffer.read()))
    elif call.action == "explain":
        _explain(call)
    elif call.action in (None, "status"):
        _status(call)
    else:
        _change(call)


def _change(call: Call) -> None:
    from agentgit.permissions import change, report

    if call.action == "apply":
        rules = {decision: getattr(call, decision) for decision in DECISIONS}
        lists = {decision: getattr(call, f"{decision}_file") for decision in DECISIONS}
        request = change.Request(call.profile, call.client, rules, lists, call.remove, call.restore)
        outcome = change.apply(call.workspace, request, call.dry_run)
    else:
        undo = change.reset if call.action == "reset" else change.rollback
        outcome = undo(call.workspace, call.dry_run)
    result = report.changed(outcome, call.dry_run)
    if call.json:
        emit(result)
        return
    if call.dry_run:
        say(*report.diff(outcome))
    tense = "would be" if call.dry_run else "is now" if result["files"] else "is already"
    say(f"The profile {tense} {result['profile'] or 'unset'}")
    say(*(f"  {file['change']} {file['path']}" for file in result["files"]))
    _say_clients(result["clients"])
    if result["files"] and not call.dry_run:
        say("Commit these files to share the change with your team.")


def _status(call: Call) -> None:
    from agentgit.permissions import report

    found = report.status(call.workspace)
    if call.json:
        emit(found)
        return
    say(f"Profile: {found['profile'] or 'none; set one with `git agent permissions apply`'}")
    for decision in DECISIONS:
        say(*(f"  {decision:5} {rule}" for rule in found["rules"][decision]))
        say(*(f"  {decision:5} (listed in {name})" for name in found["lists"].get(decision, [])))
    _say_clients(found["clients"])
    if found["outdated"]:
        say(f"Out of date: {', '.join(found['outdated'])}; run `git agent permissions apply`")
    say(f"{plural(found['backups'], 'backup')} to roll back to")
    if found["problem"]:
        say(f"Cannot tell what is out of date: {found['problem']}")


def _say_clients(rows: list[Json]) -> None:
    for row in rows:
        say(f"{CLIENTS[row['client']].title}: {row['entries'] or 'no'} entries")
        if row.get("restart"):
            say(f"  {row['restart'] if row['entries'] else 'restart a running session'}")
        say(*(f"  note: {limit}" for limit in row["limits"]))
        say(*(f"  you deleted {json.dumps(entry)}" for entry in row["deleted"]))
    if any(row["deleted"] for row in rows):
        say("Deletions are kept; `apply --restore` undoes them. The hook, while it is there,")
        say("still denies what the profile denies: `apply --allow RULE` changes that.")


def _explain(call: Call) -> None:
    import shlex

    from agentgit.permissions import report

    # Our own options may follow the command, among options that are the command's.
    ours = Parser(prog="git agent permissions explain", add_help=False)
    ours.add_argument("--json", action="store_true")
    ours.add_argument("--profile", choices=PROFILES)
    _, words = ours.parse_known_args(call.words, call)
    command = " ".join([call.command, *map(shlex.quote, words)])
    found = report.explain(call.workspace, command, call.profile)
    if call.json:
        emit(found)
        return
    say(f"{found['decision']} under {found['profile']}: {found['reason']}")
    say(*(f"  {p['decision']:8} {p['command']}  ({p['reason']})" for p in found["parts"]))
