"""Make records from elsewhere the team's own.

Name a remote or URL that you fetched, `outbox` for the one at HEAD, or single records. They
then reach briefs, can end other records, and go with the next push. A remote's tombstones
come too, so look first with --dry-run.
"""

from agentgit.cli.output import emit, plural, say, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.record_line import one_line
from agentgit.service.foreign import accept

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("names", nargs="+", metavar="REMOTE|ID", help="what to accept")


def run(call: Call) -> None:
    accepted = accept(call.caller, call.names, call.dry_run)
    if call.json:
        emit(accepted.as_json())
        return
    verb = "Would accept" if call.dry_run else "Accepted"
    say(f"{verb} {plural(len(accepted.records), 'record')}")
    if call.dry_run:
        show(call.caller, [one_line(record, "  ") for record in accepted.records])
    if accepted.hidden:
        hide = "would hide" if call.dry_run else "hide"
        say(f"Their tombstones {hide} {plural(len(accepted.hidden), 'record')} of yours:")
        show(call.caller, [one_line(record, "  ") for record in accepted.hidden])
