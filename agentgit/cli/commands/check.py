"""List the decisions and assumptions whose code a change touches.

With no argument, the change is everything uncommitted. After them come the records
that are stale only because they depend on one. With --dead-ends, it lists instead the
dead ends whose code the change brings back. With --format, it gives both, each on its
lines, for a pull request's page.
"""

from agentgit.cli.output import Row, emit, say, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.record_line import one_line
from agentgit.cli.record_view import places_text, state_text
from agentgit.errors import AgentGitError
from agentgit.report.annotation_formats import sarif_log, workflow_command
from agentgit.service.annotations import annotations
from agentgit.service.check import Repeat, Touched, check_change, check_dead_ends, warning


def configure(parser: Parser) -> None:
    parser.add_argument(
        "range", nargs="?", metavar="A..B", help="commits; one alone is its own change"
    )
    parser.add_argument("--staged", "--cached", action="store_true", help="what is staged")
    parser.add_argument("--dead-ends", action="store_true", help="the dead ends that it repeats")
    meaning = "as GitHub Actions' annotations, or as SARIF"
    parser.add_argument("--format", choices=["github", "sarif"], help=meaning)
    parser.add_argument("--held", action="store_true", help="with --format, held records too")
    parser.add_argument("--strict", action="store_true", help="exit 1 if any is listed")


def run(call: Call) -> int:
    if call.format:
        return _run_for_annotations(call)
    if call.dead_ends:
        return _run_for_dead_ends(call)
    found = check_change(call.caller, call.range, call.staged)
    if call.json:
        emit(*(touched.as_json() for touched in found))
    else:
        show(call.caller, _rows(found))
    return 1 if call.strict and found else 0


def _run_for_annotations(call: Call) -> int:
    if call.json:
        raise AgentGitError("--json and --format are two forms of output; give one")
    found = annotations(call.caller, call.range, call.staged, call.dead_ends, call.held)
    if call.format == "sarif":
        emit(sarif_log(found))
    else:
        say(*map(workflow_command, found))
    return 1 if call.strict and found else 0


def _run_for_dead_ends(call: Call) -> int:
    repeats = check_dead_ends(call.caller, call.range, call.staged)
    if call.json:
        emit(*(repeat.as_json() for repeat in repeats))
    else:
        show(call.caller, _repeat_rows(repeats))
    return 1 if call.strict and repeats else 0


def _repeat_rows(repeats: list[Repeat]) -> list[Row]:
    if not repeats:
        return ["The change brings back no dead end"]
    warnings = (warning(repeat.record, repeat.place) for repeat in repeats)
    return [*"\n\n".join(warnings).split("\n")]


def _rows(found: list[Touched]) -> list[Row]:
    if not found:
        return ["The change touches no decision or assumption"]
    rows: list[Row] = []
    for record, path, freshness in found:
        indent = "    " if freshness.root_cause else ""
        where = places_text(freshness) or path
        rows.append(one_line(record, indent))
        rows.append([(f"{indent}    {where} ", ""), (state_text(freshness), "red")])
    advice = "If a reason still holds: git agent confirm ID. If not: git agent retire ID."
    return [*rows, "", advice]
