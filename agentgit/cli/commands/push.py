"""Publish the records that the remote lacks."""

from __future__ import annotations

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.model.record import Json
from agentgit.store.exchange import Exchange

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("remote", nargs="?", metavar="REMOTE", help="by default, the one from init")


def run(call: Call) -> None:
    result = push(call, Exchange(call.workspace, call.remote))
    if call.json:
        emit(result)


def push(call: Call, exchange: Exchange) -> Json:
    if call.dry_run and call.workspace.publish_mode == "false":
        call.workspace.warn("agent.publish is false, so a real push would be refused")
    call.settle_edits()
    sent = exchange.waiting() if call.dry_run else exchange.publish()
    if not call.json:
        verb = "Would publish" if call.dry_run else "Published"
        say(f"{verb} {plural(len(sent), 'record')} to {exchange.remote}")
        if call.dry_run:
            say(*(f"  {record.id[:10]} {record.kind:10} {record.summary}" for record in sent))
        if exchange.held:
            say(f"Held here: {plural(len(exchange.held), 'record')}; see `git agent hold`")
    result: Json = {"remote": exchange.remote, "dry_run": call.dry_run, "retries": exchange.retries}
    result["held"] = [record.id for record in exchange.held]
    return result | {"published": 0 if call.dry_run else len(sent), "records": [r.id for r in sent]}
