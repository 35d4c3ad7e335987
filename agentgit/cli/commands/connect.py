"""Connect coding clients, so that their agents read and write records by themselves.

It writes each client's project hooks and MCP entry, and a short block in AGENTS.md. Your
own settings and comments are kept. With no CLIENT, it connects those in use. In a clone
that is not set up, it also does what `git agent init` does.
"""

from __future__ import annotations

from agentgit.cli.guard_view import say_commands
from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.clients.catalog import CLIENTS, client_name
from agentgit.clients.connect import connect, detect, unmet_needs
from agentgit.clients.project_files import Changes
from agentgit.errors import AgentGitError
from agentgit.guard.install import hook_states, install_hooks
from agentgit.guard.settings import Settings
from agentgit.model.record import Json
from agentgit.recall.background_index import fetch_and_prepare
from agentgit.store.exchange import Exchange
from agentgit.store.remote_setup import connect_remote
from agentgit.workspace.workspace import Workspace

WRITES = True


def configure(parser: Parser) -> None:
    meaning = f"any of {', '.join(CLIENTS)}"
    parser.add_argument("clients", nargs="*", type=client_name, metavar="CLIENT", help=meaning)


def run(call: Call) -> None:
    workspace = call.workspace
    names = list(dict.fromkeys(call.clients)) or detect(workspace)
    if not names:
        raise AgentGitError(f"found no coding client here; name one of {', '.join(CLIENTS)}")
    is_new = not workspace.remote and "installed" not in hook_states(workspace).values()
    remote = workspace.choose_remote() if is_new else None
    commands = Settings(workspace.config).commands() if is_new else []
    files = connect(workspace, names, call.dry_run)
    if is_new and not call.dry_run:
        _set_up(workspace, remote)
    for problem, remedy in unmet_needs(workspace):
        workspace.warn(f"{problem}; {remedy}")
    if call.json:
        emit(as_json(names, files, call.dry_run) | {"initialised": is_new, "commands": commands})
        return
    report(files, call.dry_run)
    if is_new:
        say(f"{'Would set' if call.dry_run else 'Set'} this clone up, as `git agent init` does")
    say_commands(commands)
    if remote and workspace.publish_mode != "false":
        say(f"Records will be published to {remote}; to stop that: git config agent.publish false")
    for client in (CLIENTS[name] for name in names):
        say(f"{client.title}: {client.approval}", *([f"  {client.note}"] if client.note else []))
    if files and not call.dry_run:
        say("Commit these files to connect your team. They are harmless without agentgit.")


def as_json(names: list[str], files: Changes, dry_run: bool) -> Json:
    listed = [{"path": name, "change": change.verb} for name, change in files.items()]
    return {"clients": names, "files": listed, "dry_run": dry_run}


def report(files: Changes, dry_run: bool) -> None:
    for name, change in files.items():
        say(f"Would {change.verb} {name}" if dry_run else f"{change.verb.capitalize()}d {name}")
    if not files:
        say("Nothing to change")


def _set_up(workspace: Workspace, remote: str | None) -> None:
    try:
        install_hooks(workspace, guard=True)
    except AgentGitError as error:
        workspace.warn(f"the clients are connected, but git's hooks are not installed: {error}")
    if remote:
        connect_remote(workspace, remote)
        try:
            fetch_and_prepare(Exchange(workspace, remote))
        except AgentGitError as error:
            workspace.warn(str(error))
