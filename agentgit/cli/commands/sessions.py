"""Show who ran which agent, on what, and how it ended."""

from agentgit.cli.filters import add_filters, read_query
from agentgit.cli.output import Row, emit, plural, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.model.ids import short_session
from agentgit.service.overview import SessionSummary, summarise_sessions

TAKES_PATHS = True
_DEFAULT_LIMIT = 50
_PATHS_SHOWN = 3
_VERDICTS = {True: "Passed", False: "Failed", None: "Outcome"}


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [-- PATH...]"
    meaning = f"at most this many; without --since, {_DEFAULT_LIMIT}"
    parser.add_argument("-n", "--max-count", type=count, metavar="N", help=meaning)
    add_filters(parser)


def run(call: Call) -> None:
    uses_default = call.max_count is None and not call.since
    limit = _DEFAULT_LIMIT if uses_default else call.max_count
    sessions = summarise_sessions(call.caller, read_query(call), limit)
    if uses_default and len(sessions) == limit:
        call.caller.warn(f"these are the last {limit} sessions; for more, give -n or --since")
    if call.json:
        emit(*(session.as_json() for session in sessions))
    else:
        show(call.caller, [row for session in sessions for row in _rows(session)])


def _rows(session: SessionSummary) -> list[Row]:
    person = session.author.partition(" <")[0]
    rows: list[Row] = [
        [
            (f"{session.last_active[:16].replace('T', ' ')} ", "dim"),
            (f"{session.agent}/{short_session(session.session)} ", "yellow"),
            (f"{person} " if person else "", ""),
            (session.ending, "red" if session.ending == "open" else "green"),
        ],
        [(f"    {session.subject}", "bold")],
    ]
    if work := _work_done(session):
        rows.append([(f"    {work}", "dim")])
    if outcome := session.outcome:
        rows.append(f"    {_VERDICTS[outcome.passed]}: {outcome.summary}")
    if debrief := session.debrief:
        rows.append(f"    Debrief {debrief.short_id}: {debrief.summary}")
    return rows


def _work_done(session: SessionSummary) -> str:
    parts = []
    if session.branches:
        parts.append(f"on {', '.join(session.branches)}")
    for kind, number in session.kinds.items():
        parts.append(plural(number, kind.replace("_", " ")))
    if session.commits:
        parts.append(plural(len(session.commits), "commit"))
    parts += session.paths[:_PATHS_SHOWN]
    return ", ".join(parts)
