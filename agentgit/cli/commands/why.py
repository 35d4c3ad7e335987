"""Tell one line's story: its commit, session, reasons, dead ends and debrief."""

from agentgit.cli.output import Row, emit, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.record_line import one_line
from agentgit.cli.record_view import paragraph, reasoning, state_piece
from agentgit.model.record import DebriefRecord
from agentgit.service.blame import LineStory, why
from agentgit.service.statuses import Status

_DEBRIEF_LINES = 20


def configure(parser: Parser) -> None:
    parser.add_argument("place", metavar="FILE:LINE", help="the line")
    parser.add_argument("--rev", metavar="REV", help="at this commit, not in the working file")


def run(call: Call) -> None:
    story = why(call.caller, call.place, call.rev)
    if call.json:
        emit(story.as_json())
    else:
        show(call.caller, _rows(story))


def _rows(story: LineStory) -> list[Row]:
    line = story.line
    commit = f"{line.commit[:8]} {story.subject} ({story.author})" if line.commit else "none yet"
    session = f"{line.agent or 'agent'}/{line.session}" if line.session else "none; a person's line"
    if line.co_author:
        session = f"none; the commit's trailer names {line.co_author}, which is weaker evidence"
    rows: list[Row] = [[(f"{story.path}:{line.number}: ", "bold"), (line.text.strip(), "")]]
    rows += [f"Commit:  {commit}", f"Session: {session}"]
    if story.written_in and story.written_in != line.commit:
        rows.append(f"Written: {story.written_in[:8]}; later commits changed only its layout")
    if not story.reasons and not story.message:
        rows += ["", "No record is anchored to this line"]
    rows += _section("Reasons", story.reasons)
    if story.message:
        rows += ["", [("Commit message", "bold")], one_line(story.message, "  ")]
        rows += reasoning(story.message, "      ")
    rows += _section("Decisions of the session", story.decisions)
    rows += _section("Dead ends", story.dead_ends, with_state=False)  # their code is usually gone
    for status in story.debriefs:
        if isinstance(status.record, DebriefRecord):
            rows += _debrief(status.record)
    return rows


def _section(title: str, statuses: list[Status], with_state: bool = True) -> list[Row]:
    if not statuses:
        return []
    rows: list[Row] = ["", [(title, "bold")]]
    for status in statuses:
        rows += [one_line(status.record, "  "), *reasoning(status.record, "      ")]
        if with_state and (freshness := status.freshness):
            rows.append([("      ", ""), state_piece(status.record, freshness)])
    return rows


def _debrief(debrief: DebriefRecord) -> list[Row]:
    body = paragraph(debrief.body, "      ")
    rows: list[Row] = ["", [("Debrief", "bold")], one_line(debrief, "  "), *body[:_DEBRIEF_LINES]]
    if len(body) > _DEBRIEF_LINES:
        rows.append(f"      The rest: git agent show {debrief.short_id}")
    return rows
