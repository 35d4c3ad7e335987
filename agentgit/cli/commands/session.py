"""Close the current session, and publish its records.

A final outcome or a debrief closes it too. Later work opens a linked successor.
"""

from __future__ import annotations

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.writing.close_session import close_session

WRITES = True


def configure(parser: Parser) -> None:
    parser.add_argument("action", choices=["close"], help="what to do")


def run(call: Call) -> None:
    call.settle_edits()
    record, published = close_session(call.workspace, call.dry_run)
    session = record.session if record else None
    if call.json:
        closed = bool(record) and not call.dry_run
        emit(
            {"session": session, "closed": closed, "published": published, "dry_run": call.dry_run}
        )
        return
    verb = "Would close" if call.dry_run else "Closed"
    say(f"{verb} session {session}" if record else "No session is open")
    if published:
        say(f"Published {plural(published, 'record')} to {call.workspace.remote}")
