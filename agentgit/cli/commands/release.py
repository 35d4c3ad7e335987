"""Lift holds, so that the records go with the next push."""

from agentgit.cli.commands import hold
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.service.holds import release

WRITES = True


def configure(parser: Parser) -> None:
    hold.configure(parser)
    parser.add_argument("--all", action="store_true", help="every hold")


def run(call: Call) -> None:
    names = hold.hold_names(call)
    if call.all and not names.is_empty:
        raise AgentGitError("--all would lift more than you named; give it alone, or drop it")
    released = release(call.caller, None if call.all else names, call.dry_run)
    if call.json:
        emit(released.as_json() | {"dry_run": call.dry_run})
        return
    verb = "Would release" if call.dry_run else "Released"
    records = plural(len(released.records), "record")
    say(f"{verb} {plural(len(released.holds), 'hold')}: {records} can be published")
