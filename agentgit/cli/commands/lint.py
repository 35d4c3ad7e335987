"""Find loose ends in the records.

Errors are unsettled conflicts, clashes over a task, and dangling links. Warnings are
tasks in progress with no journal, and agents' sessions that were never closed.
"""

from agentgit.cli.output import Row, emit, plural, show
from agentgit.cli.parser import Call, Parser
from agentgit.service.overview import Problem, find_loose_ends

_SESSIONS_NAMED = 5


def configure(parser: Parser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning too")


def run(call: Call) -> int:
    problems = find_loose_ends(call.caller)
    if call.json:
        emit(*(problem.as_json() for problem in problems))
    elif problems:
        show(call.caller, map(_row, _with_sessions_as_one(problems)))
    else:
        show(call.caller, ["No loose ends"])
    has_failed = any(call.strict or problem.is_error for problem in problems)
    return 1 if has_failed else 0


def _with_sessions_as_one(problems: list[Problem]) -> list[Problem]:
    sessions = [problem for problem in problems if problem.open_session]
    if len(sessions) <= 1:
        return problems
    latest_first = list(dict.fromkeys(problem.open_session for problem in reversed(sessions)))
    names = ", ".join(latest_first[:_SESSIONS_NAMED])
    if len(latest_first) > _SESSIONS_NAMED:
        names += f" and {len(latest_first) - _SESSIONS_NAMED} earlier, which --json lists"
    cause = f"{plural(len(latest_first), 'session')} never closed: {names}"
    summary = sessions[0]._replace(message=f"{cause}; run `git agent session close ID...`")
    return [*(problem for problem in problems if not problem.open_session), summary]


def _row(problem: Problem) -> Row:
    return [
        (f"{problem.level}: ", "red" if problem.is_error else "yellow"),
        (f"{problem.message} ({problem.rule})", ""),
    ]
