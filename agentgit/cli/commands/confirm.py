"""Say that reasons still hold, and anchor them to the code as it is now.

Each gets a new record, which supersedes the old one. A dead end that the hooks captured
stays on this machine until it is confirmed.
"""

from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.model.ids import short_id
from agentgit.service.confirm_retire import confirm

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="the records")
    meaning = "where the code is now, if it cannot be followed"
    parser.add_argument("--at", action="append", default=[], metavar="PATH[:A[-B]]", help=meaning)
    parser.add_argument("--reason", default="", metavar="TEXT", help="why a dead end failed")


def run(call: Call) -> None:
    for record in confirm(call.caller, call.ids, call.at, call.dry_run, call.reason):
        (old,) = record.links["confirms"]
        if call.json:
            emit({"id": record.id, "confirms": old, "dry_run": call.dry_run})
        else:
            verb = "Would confirm" if call.dry_run else "Confirmed"
            say(f"{verb} {short_id(old)} as {record.short_id}: {record.summary}")
