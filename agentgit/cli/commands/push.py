"""Publish the records that the remote lacks."""

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.model.ids import short_id
from agentgit.service.sync import Pushed, push

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("remote", nargs="?", metavar="REMOTE", help="by default, the one from init")


def run(call: Call) -> None:
    pushed = push(call.caller, call.remote, call.dry_run)
    if call.json:
        emit(pushed.as_json())
    else:
        show(pushed)


def show(pushed: Pushed) -> None:
    verb = "Would publish" if pushed.dry_run else "Published"
    say(f"{verb} {plural(len(pushed.records), 'record')} to {pushed.remote}")
    if pushed.dry_run:
        say(*(f"  {short_id(each.id)} {each.kind:10} {each.summary}" for each in pushed.records))
    if pushed.held:
        say(f"Held here: {plural(len(pushed.held), 'record')}; see `git agent hold`")
