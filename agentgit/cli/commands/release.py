"""Lift holds, so that the records go with the next push."""

from __future__ import annotations

from agentgit.cli.commands import hold
from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError

WRITES = True


def configure(parser: Parser) -> None:
    hold.configure(parser)
    parser.add_argument("--all", action="store_true", help="every hold")


def run(call: Call) -> None:
    from agentgit.store.holds import current_holds
    from agentgit.writing.hold import release

    if not call.dry_run:
        call.workspace.require_writable()
    if call.all and (call.ids or call.session or call.branch):
        raise AgentGitError("--all would lift more than you named; give it alone, or drop it")
    holds = current_holds(call.workspace) if call.all else hold.named_holds(call)
    if not holds and not call.all:
        raise AgentGitError("nothing is named; give an ID, --session, --branch or --all")
    freed = release(call.workspace, holds, call.dry_run)
    if call.json:
        emit({"released": holds, "records": freed, "dry_run": call.dry_run})
    else:
        verb = "Would release" if call.dry_run else "Released"
        say(f"{verb} {plural(len(holds), 'hold')}: {plural(len(freed), 'record')} can be published")
