"""Bring the remote's records here."""

from __future__ import annotations

from agentgit.cli.commands import push
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call
from agentgit.model.record import Json
from agentgit.recall.background_index import fetch_and_prepare
from agentgit.store.exchange import Exchange

WRITES = True
configure = push.configure


def run(call: Call) -> None:
    result = fetch(call, Exchange(call.workspace, call.remote))
    if call.json:
        emit(result)


def fetch(call: Call, exchange: Exchange) -> Json:
    result: Json = {"remote": exchange.remote, "dry_run": call.dry_run, "fetched": 0}
    if call.dry_run:
        result["has_news"] = exchange.has_news()
        message = f"{exchange.remote} has {'records' if result['has_news'] else 'nothing'} to fetch"
    else:
        result["fetched"] = fetch_and_prepare(exchange)
        message = f"Fetched {plural(result['fetched'], 'new record')} from {exchange.remote}"
    if not call.json:
        say(message)
    return result
