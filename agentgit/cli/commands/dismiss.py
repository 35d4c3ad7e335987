"""Drop the foreign records that were fetched from a remote. Accepted ones stay."""

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.foreign import dismiss

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("remote", metavar="REMOTE", help="its name, URL or path")


def run(call: Call) -> None:
    dismissed = dismiss(call.caller, call.remote, call.dry_run)
    if call.json:
        emit(dismissed.as_json())
        return
    verb = "Would dismiss" if call.dry_run else "Dismissed"
    say(f"{verb} {plural(dismissed.records, 'foreign record')} from {dismissed.remote}")
