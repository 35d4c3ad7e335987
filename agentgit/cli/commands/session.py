"""Close the current session or the ones named, and publish their records.

A final outcome or a debrief closes it too. Later work opens a linked successor.
"""

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.close_session import ClosedSession, close_named_sessions, close_session

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("action", choices=["close"], help="what to do")
    meaning = "sessions to close in place of the current one; any unique prefix will do"
    parser.add_argument("ids", nargs="*", metavar="ID", help=meaning)


def run(call: Call) -> None:
    if not call.ids:
        _report(call, close_session(call.caller, call.dry_run), "No session is open")
        return
    results = close_named_sessions(call.caller, call.ids, call.dry_run)
    for name, result in zip(call.ids, results, strict=True):
        _report(call, result, f"Session {name} is closed already")


def _report(call: Call, result: ClosedSession, if_none_open: str) -> None:
    session, published, remote = result
    if call.json:
        closed = session is not None and not call.dry_run
        emit(
            {"session": session, "closed": closed, "published": published, "dry_run": call.dry_run}
        )
        return
    verb = "Would close" if call.dry_run else "Closed"
    say(if_none_open if session is None else f"{verb} session {session}")
    if published:
        say(f"Published {plural(published, 'record')} to {remote}")
