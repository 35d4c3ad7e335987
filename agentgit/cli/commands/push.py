"""Publish the records that the remote lacks.

With --outbox, write them to files instead, for you to commit: that is how they go with a
pull request from a fork.
"""

from agentgit.cli.commands import fetch
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.model.ids import short_id
from agentgit.service.outbox import COMMIT_IT, OUTBOX, Outboxed, push_to_outbox
from agentgit.service.sync import Pushed, push

WRITES = True


def configure(parser: Parser) -> None:
    fetch.configure(parser)
    parser.add_argument("--outbox", action="store_true", help=f"write them under {OUTBOX}")


def run(call: Call) -> None:
    pushed = (push_to_outbox if call.outbox else push)(call.caller, call.remote, call.dry_run)
    if call.json:
        emit(pushed.as_json())
    elif isinstance(pushed, Outboxed):
        _show_outbox(pushed)
    else:
        show(pushed)


def show(pushed: Pushed) -> None:
    verb = "Would publish" if pushed.dry_run else "Published"
    say(f"{verb} {plural(len(pushed.records), 'record')} to {pushed.remote}")
    if pushed.dry_run:
        say(*(f"  {short_id(each.id)} {each.kind:10} {each.summary}" for each in pushed.records))
    _say_held(len(pushed.held))


def _show_outbox(outboxed: Outboxed) -> None:
    records = plural(len(outboxed.records), "record")
    if not outboxed.records:
        say(f"No record to put in {OUTBOX}")
    elif outboxed.dry_run:
        say(f"Would write {records} to {OUTBOX}")
        say(*(f"  {each.short_id} {each.kind:10} {each.summary}" for each in outboxed.records))
    else:
        say(f"Wrote {records} to {OUTBOX}; to send them, {COMMIT_IT}")
    _say_held(len(outboxed.held))


def _say_held(count: int) -> None:
    if count:
        say(f"Held here: {plural(count, 'record')}; see `git agent hold`")
