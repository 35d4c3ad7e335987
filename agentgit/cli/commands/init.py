"""Set this clone up: carry records with push, fetch and pull, and install the hooks.

It is safe to run again, needs no remote, and changes no tracked file. It shows the
commands in .agentgit.yaml that commits will run; with --dry-run, before you agree to them.
"""

from agentgit.cli.configured_commands_view import say_commands
from agentgit.cli.learnt_view import say_learnt
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.clone_setup import CONFIG_NAME, CloneSetup, Proposal, set_up_clone

WRITES = True
_WHEN_PUBLISHED = {
    "true": "with each `git push` there, and when a session closes",
    "push": "with each `git push` there",
}


def configure(parser: Parser) -> None:
    parser.add_argument("--remote", metavar="NAME", help="the remote that keeps the records")
    parser.add_argument("--no-guard", action="store_true", help="no pre-commit or commit-msg hook")
    meaning = f"propose checks for the formatters in use, in a new {CONFIG_NAME}"
    parser.add_argument("--detect", action="store_true", help=meaning)


def run(call: Call) -> None:
    setup = set_up_clone(
        call.caller, call.remote, guard=not call.no_guard, detect=call.detect, dry_run=call.dry_run
    )
    if call.json:
        emit(setup.as_json() | {"dry_run": call.dry_run})
        return
    if setup.proposal is not None:
        _say_proposal(setup.proposal)
    say_commands(setup.commands)
    state = "to install" if call.dry_run else "installed"
    say(f"Hooks {state}: {', '.join(setup.hooks)}")
    if setup.fetched is not None:
        say(f"Fetched {plural(setup.fetched, 'new record')} from {setup.remote}")
    if setup.is_prewarming:
        say("Preparing answers in the background; git's maintenance.auto=false prevents that")
    _say_where_records_go(setup)
    if setup.learnt:
        say_learnt(setup.learnt)
    elif setup.is_learning:
        say("Learning from this long history in the background")
        say("Try: git agent learn   # waits for that, and says what it found")


def _say_proposal(proposal: Proposal) -> None:
    if not proposal.checks:
        say("Found no formatter in use that is not configured already")
    elif proposal.written:
        say(f"Wrote {CONFIG_NAME}; read it over, and commit it to share it")
    else:
        say(f"Proposed for {CONFIG_NAME}:", "", *proposal.as_yaml().splitlines(), "")


def _say_where_records_go(setup: CloneSetup) -> None:
    if setup.remote is None:
        say("Records stay here until you add a remote and run `git agent init --remote NAME`")
    elif setup.publish_mode == "false":
        say("agent.publish is false, so records stay here")
    else:
        remote = f"{setup.remote} ({setup.remote_url})"
        when = _WHEN_PUBLISHED[setup.publish_mode]
        say(f"Journals, debriefs and hashes of agents' lines will be published to {remote}")
        say(f"{when}. To keep them here: git config agent.publish false")
