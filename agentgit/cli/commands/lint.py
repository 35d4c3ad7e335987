"""Find loose ends in the records.

Errors are unsettled conflicts, clashes over a task, and dangling links. Warnings are
tasks in progress with no journal, and agents' sessions that were never closed.
"""

from __future__ import annotations

from agentgit.cli.output import Row, emit, show
from agentgit.cli.parser import Call, Parser
from agentgit.recall.lint import ERROR, lint


def configure(parser: Parser) -> None:
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning too")


def run(call: Call) -> int:
    problems = lint(call.index)
    if call.json:
        emit(*(problem._asdict() for problem in problems))
    else:
        rows: list[Row] = [
            [(f"{level}: ", "red" if level == ERROR else "yellow"), (f"{message} ({rule})", "")]
            for level, rule, message, _ in problems
        ]
        show(call.caller, rows or ["No loose ends"])
    return int(any(call.strict or problem.level == ERROR for problem in problems))
