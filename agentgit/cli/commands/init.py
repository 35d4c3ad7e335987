"""Set this clone up: carry records with push, fetch and pull, and install the hooks.

It is safe to run again, needs no remote, and changes no tracked file. It shows the
commands in .agentgit.yaml that commits will run; with --dry-run, before you agree to them.
"""

from __future__ import annotations

import os

from agentgit.cli.guard_view import say_commands
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.guard.detect import as_yaml, detect
from agentgit.guard.install import install_hooks
from agentgit.guard.settings import Settings
from agentgit.recall.background_index import fetch_and_prepare
from agentgit.store.exchange import Exchange
from agentgit.store.remote_setup import connect_remote
from agentgit.system.files import write_atomically
from agentgit.tracking.prewarm import is_tracing
from agentgit.workspace.config import CONFIG_NAME, load_config

WRITES = True
_WHEN = {
    "true": "with each `git push` there, and when a session closes",
    "push": "with each `git push` there",
}


def configure(parser: Parser) -> None:
    parser.add_argument("--remote", metavar="NAME", help="the remote that keeps the records")
    parser.add_argument("--no-guard", action="store_true", help="no pre-commit or commit-msg hook")
    meaning = f"propose checks for the formatters in use, in a new {CONFIG_NAME}"
    parser.add_argument("--detect", action="store_true", help=meaning)


def run(call: Call) -> None:
    workspace = call.workspace
    if not call.dry_run:
        workspace.require_writable()
    remote, mode = workspace.choose_remote(call.remote), workspace.publish_mode
    proposal = _propose(call) if call.detect else {}
    commands = [] if call.no_guard else Settings(workspace.config).commands()
    if not call.json:
        say_commands(commands)
    hooks = install_hooks(workspace, guard=not call.no_guard, dry_run=call.dry_run)
    fetched = None
    if remote and not call.dry_run:
        connect_remote(workspace, remote)
        try:
            fetched = fetch_and_prepare(Exchange(workspace, remote))
        except AgentGitError as error:
            workspace.warn(str(error))
    if call.json:
        result = {"remote": remote, "publish": mode, "hooks": hooks, "fetched": fetched}
        emit(result | proposal | {"commands": commands, "dry_run": call.dry_run})
        return
    say(f"Hooks {'to install' if call.dry_run else 'installed'}: {', '.join(hooks) or 'none'}")
    if fetched is not None:
        say(f"Fetched {plural(fetched, 'new record')} from {remote}")
    if is_tracing(workspace):
        say("Preparing answers in the background; git's maintenance.auto=false prevents that")
    if remote is None:
        say("Records stay here until you add a remote and run `git agent init --remote NAME`")
    elif mode == "false":
        say("agent.publish is false, so records stay here")
    else:
        url = workspace.redactor.mask(workspace.repo.setting(f"remote.{remote}.url"), [])
        say(f"Journals, debriefs and hashes of agents' lines will be published to {remote} ({url})")
        say(f"{_WHEN[mode]}. To keep them here: git config agent.publish false")


def _propose(call: Call) -> dict[str, object]:
    """Write the proposal only where there is no config: one that exists is the team's."""
    workspace = call.workspace
    path = os.path.join(workspace.repo.worktree(), CONFIG_NAME)
    present = {check.name for check in Settings(workspace.config).checks}
    items = [item for item in detect(workspace.repo) if item["name"] not in present]
    written = bool(items) and not os.path.lexists(path) and not call.dry_run
    if written:
        write_atomically(path, as_yaml(items).encode())
        workspace.config = load_config(workspace.repo.root, None)
    if call.json:
        return {"detected": items, "config_written": written}
    if not items:
        say("Found no formatter in use that is not configured already")
    elif written:
        say(f"Wrote {CONFIG_NAME}; read it over, and commit it to share it")
    else:
        say(f"Proposed for {CONFIG_NAME}:", "", *as_yaml(items).splitlines(), "")
    return {}
