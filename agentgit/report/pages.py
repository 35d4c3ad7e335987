"""Draws the overview, the list of sessions, and a session's timeline."""

from collections import Counter
from collections.abc import Sequence

from agentgit.model.record import Record
from agentgit.report import cards, charts
from agentgit.report.addresses import file_address, session_address
from agentgit.report.markup import Content, Html, breakable, page_title, panel, table, tag, time_tag
from agentgit.report.wording import counted, inflected, shortened
from agentgit.service.report import Report, ReportSession

_MAX_LISTED = 8
_MAX_VALUES_OF_A_FACT = 3
_MAX_TITLE = 500
_SESSION_HEADINGS = ("Session", "Agent", "Started")


def overview_page(report: Report) -> Content:
    decisions = report.of_kind("decision")
    sessions = [session for session in report.sessions.values() if session.has_journal]
    figures = [
        _figure(charts.agent_share(report.writers), "of lines by agents", "files.html"),
        _count(len(sessions), "session", "sessions.html"),
        _count(len(decisions), "decision", "decisions.html"),
        _count(len(report.of_kind("dead_end")), "dead end", "search.html?kind=dead_end"),
        _count(len(report.stale), "stale reason", "search.html?state=stale"),
    ]
    lead = f"{counted(len(report.records), 'record')} beside {counted(len(report.files), 'file')}"
    if report.paths:
        lead += f" under {', '.join(report.paths)}"
    lead += f", at commit {report.commit[:8]}." if report.commit else "."
    if report.left_out:
        lead += f" {counted(report.left_out, 'older record')} did not fit; see --max-records."
    stale = _newest(report, list(report.stale.values()), "state=stale", "No reason is stale.")
    latest = _newest(report, decisions, "kind=decision", "No decision is on record.")
    return [
        page_title(report.project, lead),
        tag("div.figures", figures),
        tag(
            "div.panels",
            panel("Who wrote the lines", charts.authorship(report), "authorship"),
            panel("Do the reasons still hold?", charts.staleness(report), "staleness"),
            panel("Records over time", charts.activity(report), "wide"),
            panel("Stale reasons", stale),
            panel("Latest decisions", latest),
        ),
    ]


def sessions_page(report: Report) -> Content:
    newest_first = sorted(report.sessions.values(), key=lambda each: each.started, reverse=True)
    journalled = [session for session in newest_first if session.has_journal]
    others = [session for session in newest_first if not session.has_journal]
    lead = [f"{counted(len(journalled), 'session')}, newest first. "]
    rows = []
    for session in journalled:
        kinds = Counter(record.kind for record in session.records)
        counts = (len(session.records), kinds["decision"], kinds["dead_end"], session.lines.total())
        rows.append(_session_row(session, counts))
    listing = table(_SESSION_HEADINGS, ("Records", "Decisions", "Dead ends", "Lines"), rows)
    if not others:
        return [page_title("Sessions", lead), listing]
    lead.append(
        tag("a.more", f"{len(others):,} more left only lines or a debrief.", href="#others")
    )
    rows = [_session_row(each, (len(each.records), each.lines.total())) for each in others]
    about = (
        "With no journal entry here, they are not counted above, or by the stats command. "
        "One with only lines takes its title and date from their commits."
    )
    section = tag(
        "section",
        tag("h2", "Only lines or a debrief"),
        tag("p.aside", about),
        table(_SESSION_HEADINGS, ("Records", "Lines"), rows),
        id="others",
    )
    return [page_title("Sessions", lead), listing, section]


def _session_row(session: ReportSession, counts: Sequence[int]) -> list[Content]:
    title = shortened(session.title, _MAX_TITLE).strip() or "Untitled"
    link = tag("a.stop", title, href=session_address(session))
    name = tag("code.name", shortened(session.name, _MAX_TITLE))
    numbers = [f"{count:,}" if count else None for count in counts]
    return [(link, name), session.agent, time_tag(session.started, with_clock=True), *numbers]


def session_page(report: Report, session: ReportSession) -> Content:
    facts = [session.agent, f"session {session.name}"]
    for name in ("model", "author", "branch"):
        values = dict.fromkeys(record.field_text(name) for record in session.records)
        facts += list(values)[:_MAX_VALUES_OF_A_FACT]
    lead = " · ".join(shortened(fact, _MAX_TITLE) for fact in facts if fact)
    started = time_tag(session.started, with_clock=True)
    lines = panel("Its lines that remain", _lines_by_file(session))
    return [
        page_title(shortened(session.title, _MAX_TITLE), [started, " · " if started else "", lead]),
        tag("div.session", _timeline(report, session), lines),
    ]


def _timeline(report: Report, session: ReportSession) -> Html:
    if not session.records:
        return tag("p.empty", "It left no journal entry.")
    steps = []
    for record in session.records:
        steps.append(tag(f"li.{cards.kind_class(record)}", cards.full_card(report, record)))
    return tag("ol.timeline", steps)


def _lines_by_file(session: ReportSession) -> Html:
    if not session.lines:
        return tag("p.empty", "None.")
    items = []
    for path, count in session.lines.most_common():
        link = tag("a.path", breakable(path), href=file_address(path))
        items.append(tag("li", link, tag("span", f"{count:,}")))
    return tag("ul.written", items)


def _figure(value: str, caption: str, address: str) -> Html:
    return tag("a", tag("b", value), " ", caption, href=address)


def _count(number: int, noun: str, address: str) -> Html:
    return _figure(f"{number:,}", inflected(noun, number), address)


def _newest(report: Report, records: Sequence[Record], search: str, if_none: str) -> Content:
    """Lists the last few records, with a link to the `search` that finds them all."""
    if not records:
        return tag("p.empty", if_none)
    items = [cards.list_item(report, record) for record in reversed(records[-_MAX_LISTED:])]
    content = [tag("ul.briefs", items)]
    if len(records) > _MAX_LISTED:
        content.append(tag("a.more", f"See all {len(records):,}", href=f"search.html?{search}"))
    return content
