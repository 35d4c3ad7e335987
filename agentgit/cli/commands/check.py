"""List the decisions and assumptions whose code a change touches.

With no argument, the change is everything uncommitted. Root causes come before their
echoes: records that are stale only because they depend on a stale one.
"""

from __future__ import annotations

from agentgit.blame.touched_reasons import touched
from agentgit.cli.output import Row, emit, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.render import one_line, places_text, state_text
from agentgit.errors import AgentGitError
from agentgit.tracking.revision import STAGED, WORKTREE, Revision, ends_of


def configure(parser: Parser) -> None:
    parser.add_argument(
        "range", nargs="?", metavar="A..B", help="commits; one alone is its own change"
    )
    parser.add_argument("--staged", "--cached", action="store_true", help="what is staged")
    parser.add_argument("--strict", action="store_true", help="exit 1 if any is listed")


def run(call: Call) -> int:
    repo = call.workspace.repo
    if call.range and call.staged:
        raise AgentGitError("a range and --staged are two different changes; give one")
    if call.range:
        old, new = ends_of(repo, call.range)
    else:
        repo.worktree()
        old = Revision(repo.resolve("HEAD"))
        new = Revision(old.commit, STAGED if call.staged else WORKTREE)
    found = touched(call.index, old, new)
    if call.json:
        emit(*(item.as_json() for item in found))
    else:
        rows: list[Row] = []
        for record, path, state in found:
            indent = "    " if state.root_cause else ""
            rows.append(one_line(record, indent))
            rows.append(
                [(f"{indent}    {places_text(state) or path} ", ""), (state_text(state), "red")]
            )
        advice = "If a reason still holds: git agent confirm ID. If not: git agent retire ID."
        show(
            call.caller,
            [*rows, "", advice] if found else ["The change touches no decision or assumption"],
        )
    return int(call.strict and bool(found))
