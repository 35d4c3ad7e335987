"""Fetch records, then publish. With agent.publish=false, only fetch.

It bridges two remotes: the records of one that you name become the team's own. For a
stranger's, use `git agent fetch`.
"""

from agentgit.cli.commands import fetch, push
from agentgit.cli.output import emit
from agentgit.cli.parser import Call
from agentgit.service.sync import sync

WRITES = True
configure = fetch.configure


def run(call: Call) -> None:
    if call.json:
        emit(sync(call.caller, call.remote, call.dry_run).as_json())
        return
    # The fetch is shown as soon as it is done, since the push may yet fail.
    synced = sync(call.caller, call.remote, call.dry_run, on_fetched=fetch.show)
    if synced.pushed:
        push.show(synced.pushed)
