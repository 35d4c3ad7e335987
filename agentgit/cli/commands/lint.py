"""Find loose ends in the records.

Errors are unsettled conflicts, clashes over a task, and dangling links. Warnings are
tasks in progress with no journal, and agents' sessions that were never closed.
"""

from agentgit.cli.output import Row, emit, show
from agentgit.cli.parser import Call, Parser
from agentgit.service.overview import Problem, find_loose_ends


def configure(parser: Parser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning too")


def run(call: Call) -> int:
    problems = find_loose_ends(call.caller)
    if call.json:
        emit(*(problem.as_json() for problem in problems))
    elif problems:
        show(call.caller, map(_row, problems))
    else:
        show(call.caller, ["No loose ends"])
    has_failed = any(call.strict or problem.is_error for problem in problems)
    return 1 if has_failed else 0


def _row(problem: Problem) -> Row:
    return [
        (f"{problem.level}: ", "red" if problem.is_error else "yellow"),
        (f"{problem.message} ({problem.rule})", ""),
    ]
