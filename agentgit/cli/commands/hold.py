"""Keep records on this machine until they are released; with no argument, list the holds.

A hold on a session or a branch covers its later records too, and any hold covers the records that
link to a held one. `git agent push --dry-run` lists what would still go.
"""

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.model.ids import short_id
from agentgit.service.holds import HeldRecords, HoldNames, hold, list_holds

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="records")
    for scope, name in (("session", "ID"), ("branch", "NAME")):
        meaning = f"a {scope}; alone, the current one"
        parser.add_argument(
            f"--{scope}", action="append", nargs="?", const="", metavar=name, help=meaning
        )


def run(call: Call) -> None:
    names = hold_names(call)
    if names.is_empty:
        listed = list_holds(call.caller)
        verb = "Holding"
    else:
        listed = hold(call.caller, names, call.dry_run)
        verb = "Would hold" if call.dry_run else "Holding"
    if call.json:
        for held in listed:
            emit(held.as_json() | {"dry_run": call.dry_run})
    elif listed:
        say(*(f"{verb} {_describe(held)}" for held in listed))
    else:
        say("Nothing is held")


def hold_names(call: Call) -> HoldNames:
    return HoldNames(call.ids, call.session or [], call.branch or [])


def _describe(held: HeldRecords) -> str:
    scope, name = held.hold
    if scope == "record":
        name = short_id(name)
    return f"{scope} {name}: {plural(len(held.records), 'unpublished record')}"
