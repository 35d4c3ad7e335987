"""Hide records in every clone; with --purge, remove their bytes too.

A tombstone goes out with the next push. A record that was never published stays unpublished.

--purge rewrites the history of the records' refs, here and on the remote (a forced push), and
lists the places that it cannot reach. If it stops short, run it again. A secret that was ever
published must still be rotated.
"""

from __future__ import annotations

from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="the records")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why; this is published")
    parser.add_argument("--purge", action="store_true", help="remove the bytes, for good")
    parser.add_argument("--remote", metavar="NAME", help="the remote to purge, if not the usual")


def run(call: Call) -> None:
    from agentgit.writing.forget import forget

    if call.remote and not call.purge:
        raise AgentGitError("--remote is for a purge; add --purge, or drop it")
    done = forget(call.index, call.ids, call.reason, call.purge, call.remote, call.dry_run)
    names = " ".join(key[:10] for key in done.ids)
    if call.json:
        purged = call.purge and not call.dry_run and not done.failures
        emit(vars(done) | {"purged": purged, "dry_run": call.dry_run})
    elif call.dry_run:
        say(f"Would {'purge' if call.purge else 'forget'} {names}")
    elif not call.purge:
        again = f"{names}: already forgotten"
        say(
            f"Forgot {names}; other clones follow after your next push" if done.tombstone else again
        )
    elif not done.failures:
        say(f"Purged {names} here" + (f" and on {done.remote}" if done.remote else ""))
    if done.unreached and not call.json:
        say("Out of reach:", *(f"  {place}" for place in done.unreached))
    if done.failures:
        raise AgentGitError(
            f"{names} is hidden here, but the purge is partial: {', and '.join(done.failures)}; "
            "mend that and run this again"
        )
