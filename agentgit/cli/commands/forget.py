"""Hide records in every clone; with --purge, remove their bytes too.

A tombstone goes out with the next push. A record that was never published stays unpublished.

--purge rewrites the history of the records' refs, here and on the remote (a forced push), and
lists the places that it cannot reach. If it stops short, run it again. A secret that was ever
published must still be rotated.
"""

from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.model.ids import short_id
from agentgit.service.forget import Forgotten, forget

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="the records")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why; this is published")
    parser.add_argument("--purge", action="store_true", help="remove the bytes, for good")
    parser.add_argument("--remote", metavar="NAME", help="the remote to purge, if not the usual")


def run(call: Call) -> None:
    if call.remote and not call.purge:
        raise AgentGitError("--remote is for a purge; add --purge, or drop it")
    result = forget(call.caller, call.ids, call.reason, call.purge, call.remote, call.dry_run)
    names = " ".join(map(short_id, result.ids))
    if call.json:
        emit(result.as_json())
    else:
        _show(result, names, call.purge)
    if result.failures:
        raise AgentGitError(
            f"{names} is hidden here, but the purge is partial: {', and '.join(result.failures)}; "
            "mend that and run this again"
        )


def _show(result: Forgotten, names: str, purge: bool) -> None:
    if result.dry_run:
        say(f"Would {'purge' if purge else 'forget'} {names}")
    elif result.purged:
        where = f"here and on {result.remote}" if result.remote else "here"
        say(f"Purged {names} {where}")
    elif not purge and result.tombstone:
        say(f"Forgot {names}; other clones follow after your next push")
    elif not purge:
        say(f"{names}: already forgotten")
    if result.unreached:
        say("Out of reach:", *(f"  {place}" for place in result.unreached))
