"""The story of a line, or of a range of lines."""

from rich.text import Text

from agentgit.cli.node_line import node_line
from agentgit.cli.record_view import spans, state_piece
from agentgit.cli.screen.canvas import Hanging, Parts, draw, facts, section, text
from agentgit.cli.screen.cards import debrief_excerpt, headline, reasoning, spaced
from agentgit.cli.story_wording import (
    MESSAGES_OF_A_RANGE,
    OVERVIEW_TITLE,
    messages_of,
    session_text,
)
from agentgit.model.ids import short_session
from agentgit.model.record import DebriefRecord, Record
from agentgit.service.blame import LineStory, Origin
from agentgit.service.caller import Caller
from agentgit.service.statuses import Status


def draw_story(caller: Caller, story: LineStory) -> None:
    draw(caller, _parts(story))


def _parts(story: LineStory) -> Parts:
    parts = _range_heading(story) if story.origins else _line_heading(story)
    messages = messages_of(story)
    if not story.reasons and not messages:
        parts += [text(), text(("No record is anchored here", "dim"))]
    parts += section("Reasons", spaced([_judged_card(each) for each in story.reasons]))
    title = "Commit message" if len(messages) == 1 else "Commit messages"
    parts += section(title, spaced([_card(each) for each in messages[:MESSAGES_OF_A_RANGE]]))
    if len(messages) > MESSAGES_OF_A_RANGE:
        more = f"  {len(messages) - MESSAGES_OF_A_RANGE} more: ask about fewer lines"
        parts += [text(), text((more, "dim"))]
    parts += section(OVERVIEW_TITLE, spaced([_card(each.record) for each in story.overview]))
    nodes: Parts = [Hanging("  ", text(*node_line(node))) for node in story.purpose]
    parts += section("Written for", nodes)
    parts += section("Decisions of the session", spaced([_judged_card(s) for s in story.decisions]))
    parts += section("Dead ends", spaced([_card(each.record) for each in story.dead_ends]))
    for status in story.debriefs:
        if isinstance(status.record, DebriefRecord):
            parts += section("Debrief", headline(status.record) + debrief_excerpt(status.record))
    return parts


def _line_heading(story: LineStory) -> Parts:
    line = story.line
    about = {
        "Commit": _commit(line.commit, story.subject, story.author),
        "Session": text((session_text(story), "cyan" if line.session else "")),
    }
    if story.written_in and story.written_in != line.commit:
        remark = "; later commits changed only its layout"
        about["Written"] = text((story.written_in[:8], "yellow"), remark)
    place = text((f"{story.path}:{line.number}", "bold"))
    return [place, Hanging("    ", text(line.text.strip())), text(), *facts(about)]


def _range_heading(story: LineStory) -> Parts:
    place = text((f"{story.path}:{story.line.number}-{story.last_number}", "bold"))
    return [place, text(), *map(_origin, story.origins)]


def _origin(origin: Origin) -> Hanging:
    line = origin.line
    session = f" {line.agent or 'agent'}/{short_session(line.session)}" if line.session else ""
    lines = f"line{'s' if len(origin.numbers) > 1 else ''} {spans(origin.numbers)}"
    about = f"{origin.subject} ({origin.author})" if line.commit else "not yet committed"
    commit = text((f"  {(line.commit or '0' * 8)[:8]} ", "yellow"))
    return Hanging(commit, text(about, (session, "cyan")) + "\n" + text((lines, "dim")))


def _commit(commit: str | None, subject: str, author: str) -> Text:
    if not commit:
        return text("not yet committed")
    return text((commit[:8], "yellow"), f" {subject} ", (f"({author})", "dim"))


def _card(record: Record) -> Parts:
    return headline(record) + reasoning(record)


def _judged_card(status: Status) -> Parts:
    record = status.record
    notes = [state_piece(record, status.freshness)] if status.freshness else []
    return headline(record, notes) + reasoning(record)
