"""Connect coding clients, so that their agents read and write records by themselves.

It writes each client's project hooks and MCP entry, and a short block in AGENTS.md. Your
own settings and comments are kept. With no CLIENT, it connects those in use. In a clone
that is not set up, it also does what `git agent init` does.
"""

from agentgit.cli.configured_commands_view import say_commands
from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.client_connections import SettingsChange, connect_clients
from agentgit.service.clone_setup import CloneSetup
from agentgit.service.known_clients import CLIENTS

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help=f"any of {', '.join(CLIENTS)}")


def run(call: Call) -> None:
    connection = connect_clients(call.caller, call.clients, call.dry_run)
    if call.json:
        emit(connection.as_json())
        return
    say_files(connection.settings)
    if connection.setup:
        _say_setup(connection.setup, call.dry_run)
    for client in connection.settings.clients:
        say(f"{client.title}: {client.approval}")
        if client.note:
            say(f"  {client.note}")
    if connection.settings.files and not call.dry_run:
        say("Commit these files to connect your team. They are harmless without agentgit.")


def say_files(settings: SettingsChange) -> None:
    for path, change in settings.files.items():
        if settings.dry_run:
            say(f"Would {change.verb} {path}")
        else:
            say(f"{change.verb.capitalize()}d {path}")
    if not settings.files:
        say("Nothing to change")


def _say_setup(setup: CloneSetup, dry_run: bool) -> None:
    verb = "Would set" if dry_run else "Set"
    say(f"{verb} this clone up, as `git agent init` does")
    say_commands(setup.commands)
    if setup.remote and setup.publish_mode != "false":
        how_to_stop = "git config agent.publish false"
        say(f"Records will be published to {setup.remote}; to stop that: {how_to_stop}")
