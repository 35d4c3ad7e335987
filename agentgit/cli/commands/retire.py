"""Say that reasons no longer apply.

They stay in the log, but leave the lines in blame, and `check` passes over them.
"""

from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.confirm_retire import retire

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="the records, or nodes by their names")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why")


def run(call: Call) -> None:
    for record, retired_by in retire(call.caller, call.ids, call.reason, call.dry_run):
        if call.json:
            emit({"id": retired_by, "retires": record.id, "dry_run": call.dry_run})
        else:
            verb = "Would retire" if call.dry_run else "Retired"
            say(f"{verb} {record.short_id}: {record.summary}")
