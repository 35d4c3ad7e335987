"""Take agentgit's hooks and MCP entry out of coding clients' settings.

With no CLIENT, it disconnects all. The block in AGENTS.md goes with the last one. Records,
git's hooks and permission profiles stay.
"""

from agentgit.cli.commands import connect
from agentgit.cli.output import emit
from agentgit.cli.parser import Call
from agentgit.service.client_connections import disconnect_clients

WRITES = True
configure = connect.configure


def run(call: Call) -> None:
    settings = disconnect_clients(call.caller, call.clients, call.dry_run)
    if call.json:
        emit(settings.as_json())
    else:
        connect.say_files(settings)
