"""Keep records on this machine until they are released; with no argument, list the holds.

A hold on a session or a branch covers its later records too, and any hold covers the records that
link to a held one. `git agent push --dry-run` lists what would still go.
"""

from __future__ import annotations

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="records")
    for scope, name in (("session", "ID"), ("branch", "NAME")):
        meaning = f"a {scope}; alone, the current one"
        parser.add_argument(
            f"--{scope}", action="append", nargs="?", const="", metavar=name, help=meaning
        )


def run(call: Call) -> None:
    from agentgit.store.holds import current_holds
    from agentgit.writing.hold import covered, hold

    if holds := named_holds(call):
        hold(call.index, holds, call.dry_run)
    verb = "Would hold" if holds and call.dry_run else "Holding"
    listed = holds or current_holds(call.workspace)
    for each in listed:
        scope, _, name = each.partition(":")
        ids = [record.id for record in covered(call.workspace, [each])]
        if call.json:
            emit({"scope": scope, "name": name, "records": ids, "dry_run": call.dry_run})
        else:
            shown = name[:10] if scope == "record" else name
            say(f"{verb} {scope} {shown}: {plural(len(ids), 'unpublished record')}")
    if not listed and not call.json:
        say("Nothing is held")


def named_holds(call: Call) -> list[str]:
    from agentgit.writing.hold import name_holds

    named = (call.ids, call.session or [], call.branch or [])
    return name_holds(call.index, *named) if any(named) else []
