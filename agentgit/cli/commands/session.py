"""Close the current session, and publish its records.

A final outcome or a debrief closes it too. Later work opens a linked successor.
"""

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.close_session import close_session

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("action", choices=["close"], help="what to do")


def run(call: Call) -> None:
    session, published, remote = close_session(call.caller, call.dry_run)
    if call.json:
        closed = session is not None and not call.dry_run
        emit(
            {"session": session, "closed": closed, "published": published, "dry_run": call.dry_run}
        )
        return
    verb = "Would close" if call.dry_run else "Closed"
    say("No session is open" if session is None else f"{verb} session {session}")
    if published:
        say(f"Published {plural(published, 'record')} to {remote}")
