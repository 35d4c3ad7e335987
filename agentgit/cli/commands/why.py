"""Tell one line's story: its commit, session, reasons, dead ends and debrief."""

from __future__ import annotations

from agentgit.anchors.create import split_place
from agentgit.blame.line_story import Story, story
from agentgit.cli.output import Row, emit, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.render import STATE_STYLES, one_line, paragraph, reasoning, state_text
from agentgit.errors import AgentGitError
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer

_DEBRIEF_LINES = 20


def configure(parser: Parser) -> None:
    parser.add_argument("place", metavar="FILE:LINE", help="the line")
    parser.add_argument("--rev", metavar="REV", help="at this commit, not in the working file")


def run(call: Call) -> None:
    repo = call.workspace.repo
    typed, span = split_place(call.workspace, call.place)
    if span is None or len(span) != 1:
        raise AgentGitError(f"{call.place} is not one line; write it like {typed}:12")
    told = story(
        Tracer(call.index, Revision.named(repo, call.rev)), repo.relative(typed), span.stop
    )
    if call.json:
        emit(told.as_json())
    else:
        show(call.caller, _rows(told))


def _rows(told: Story) -> list[Row]:
    line = told.line
    commit = f"{line.commit[:8]} {told.subject} ({told.author})" if line.commit else "none yet"
    session = f"{line.agent or 'agent'}/{line.session}" if line.session else "none; a person's line"
    rows: list[Row] = [[(f"{told.path}:{line.number}: ", "bold"), (line.text.strip(), "")]]
    rows += [f"Commit:  {commit}", f"Session: {session}"]
    if not told.reasons:
        rows += ["", "No record is anchored to this line"]
    for title, records in (
        ("Reasons", told.reasons),
        ("Decisions of the session", told.decisions),
        ("Dead ends", told.dead_ends),
    ):
        rows += ["", [(title, "bold")]] if records else []
        for record in records:
            rows += [one_line(record, "  "), *reasoning(record, "      ")]
            if state := told.states.get(record.id):
                rows.append([(f"      {state_text(state)}", STATE_STYLES[state.state])])
    for debrief in told.debriefs:
        body = paragraph(debrief.field_text("body"), "      ")
        rows += ["", [("Debrief", "bold")], one_line(debrief, "  "), *body[:_DEBRIEF_LINES]]
        if len(body) > _DEBRIEF_LINES:
            rows.append(f"      The rest: git agent show {debrief.short_id}")
    return rows
