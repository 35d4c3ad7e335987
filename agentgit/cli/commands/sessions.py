"""Show who ran which agent, on what, and how it ended."""

from __future__ import annotations

from agentgit.cli.inputs import add_filters, read_filter
from agentgit.cli.output import Row, emit, plural, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.cli.render import short_session
from agentgit.model.record import Json
from agentgit.recall.sessions import list_sessions

TAKES_PATHS = True
_USUAL = 50
_PATHS_SHOWN = 3


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [-- PATH...]"
    meaning = f"at most this many; without --since, {_USUAL}"
    parser.add_argument("-n", "--max-count", type=count, metavar="N", help=meaning)
    add_filters(parser)


def run(call: Call) -> None:
    wanted = read_filter(call, call.paths or [])
    wanted.bookkeeping = True  # a session that only committed is still one
    usual = None if call.since else _USUAL
    sessions = list_sessions(
        call.index, wanted, usual if call.max_count is None else call.max_count
    )
    if call.max_count is None and len(sessions) == usual:
        call.workspace.warn(f"these are the last {usual} sessions; for more, give -n or --since")
    if call.json:
        emit(*sessions)
    else:
        show(call.caller, [row for session in sessions for row in _rows(session)])


def _rows(session: Json) -> list[Row]:
    outcome, debrief = session["outcome"], session["debrief"]
    person = session["author"].partition(" <")[0]
    rows: list[Row] = [
        [
            (f"{session['last_active'][:16].replace('T', ' ')} ", "dim"),
            (f"{session['agent']}/{short_session(session['session'])} ", "yellow"),
            (f"{person} " if person else "", ""),
            (session["ending"], "red" if session["ending"] == "open" else "green"),
        ],
        [(f"    {session['subject']}", "bold")],
    ]
    work = [f"on {', '.join(session['branches'])}"] if session["branches"] else []
    counts = session["kinds"] | {"commit": len(session["commits"])}
    work += [plural(number, kind.replace("_", " ")) for kind, number in counts.items() if number]
    work += session["paths"][:_PATHS_SHOWN]
    rows += [[(f"    {', '.join(work)}", "dim")]] if work else []
    if outcome:
        rows.append(f"    {'Passed' if outcome['passed'] else 'Failed'}: {outcome['summary']}")
    return rows + ([f"    Debrief {debrief['id'][:10]}: {debrief['summary']}"] if debrief else [])
