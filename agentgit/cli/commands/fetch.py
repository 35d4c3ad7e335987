"""Bring the remote's records here."""

from agentgit.cli.commands import push
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call
from agentgit.service.sync import Fetched, fetch

WRITES = True
configure = push.configure


def run(call: Call) -> None:
    fetched = fetch(call.caller, call.remote, call.dry_run)
    if call.json:
        emit(fetched.as_json())
    else:
        show(fetched)


def show(fetched: Fetched) -> None:
    if fetched.dry_run:
        say(f"{fetched.remote} has {'records' if fetched.has_news else 'nothing'} to fetch")
    else:
        say(f"Fetched {plural(fetched.new_records, 'new record')} from {fetched.remote}")
