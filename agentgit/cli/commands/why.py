"""Tell the story of a line or a range: commit, session, reasons, dead ends and debrief."""

from agentgit.cli.node_line import node_line
from agentgit.cli.output import Row, emit, for_a_person, show
from agentgit.cli.parser import Call, Parser
from agentgit.cli.record_line import one_line
from agentgit.cli.record_view import paragraph, reasoning, spans, state_piece
from agentgit.cli.story_wording import (
    MESSAGES_OF_A_RANGE,
    OVERVIEW_TITLE,
    messages_of,
    session_text,
)
from agentgit.model.ids import short_session
from agentgit.model.record import DebriefRecord
from agentgit.service.blame import LineStory, Origin, why
from agentgit.service.statuses import Status

_DEBRIEF_LINES = 20


def configure(parser: Parser) -> None:
    parser.add_argument("place", metavar="FILE:LINE", help="the line; or FILE:A-B, FILE::NAME")
    parser.add_argument("--rev", metavar="REV", help="at this commit, not in the working file")


def run(call: Call) -> None:
    story = why(call.caller, call.place, call.rev)
    if call.json:
        emit(story.as_json())
    elif for_a_person(call.caller):
        # Imported late: rich is slow to load, and piped output needs none of it.
        from agentgit.cli.screen.why import draw_story

        draw_story(call.caller, story)
    else:
        show(call.caller, _rows(story))


def _rows(story: LineStory) -> list[Row]:
    rows = _range_rows(story) if story.origins else _line_rows(story)
    rows += _section(OVERVIEW_TITLE, list(story.overview))
    if story.purpose:
        rows += ["", [("Written for", "bold")], *(node_line(node, "  ") for node in story.purpose)]
    rows += _section("Decisions of the session", story.decisions)
    rows += _section("Dead ends", story.dead_ends, with_state=False)  # their code is usually gone
    for status in story.debriefs:
        if isinstance(status.record, DebriefRecord):
            rows += _debrief(status.record)
    return rows


def _line_rows(story: LineStory) -> list[Row]:
    line = story.line
    commit = f"{line.commit[:8]} {story.subject} ({story.author})" if line.commit else "none yet"
    rows: list[Row] = [[(f"{story.path}:{line.number}: ", "bold"), (line.text.strip(), "")]]
    rows += [f"Commit:  {commit}", f"Session: {session_text(story)}"]
    if story.written_in and story.written_in != line.commit:
        rows.append(f"Written: {story.written_in[:8]}; later commits changed only its layout")
    if not story.reasons and not story.message:
        rows += ["", "No record is anchored to this line"]
    rows += _section("Reasons", story.reasons)
    if story.message:
        rows += ["", [("Commit message", "bold")], one_line(story.message, "  ")]
        rows += reasoning(story.message, "      ")
    return rows


def _range_rows(story: LineStory) -> list[Row]:
    rows: list[Row] = [[(f"{story.path}:{story.line.number}-{story.last_number}", "bold")]]
    rows += map(_origin_row, story.origins)
    messages = messages_of(story)
    if not story.reasons and not messages:
        rows += ["", "No record is anchored to these lines"]
    rows += _section("Reasons", story.reasons)
    if messages:
        rows += ["", [("Commit messages", "bold")]]
    for message in messages[:MESSAGES_OF_A_RANGE]:
        rows += [one_line(message, "  "), *reasoning(message, "      ")]
    if len(messages) > MESSAGES_OF_A_RANGE:
        rows.append(f"  {len(messages) - MESSAGES_OF_A_RANGE} more: ask about fewer lines")
    return rows


def _origin_row(origin: Origin) -> Row:
    line = origin.line
    commit = f"{line.commit[:8]} {origin.subject} ({origin.author})" if line.commit else ""
    session = f" {line.agent or 'agent'}/{short_session(line.session)}" if line.session else ""
    lines = f"  {spans(origin.numbers)}: "
    return [(lines, "dim"), (commit or "not yet committed", ""), (session, "cyan")]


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
