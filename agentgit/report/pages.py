"""Draws the overview, the lists of files and of sessions, and a session's timeline."""

from collections import Counter
from collections.abc import Sequence

from agentgit.model.record import Record
from agentgit.report import cards, charts
from agentgit.report.addresses import file_address, session_address
from agentgit.report.markup import Content, Html, page_title, panel, tag
from agentgit.report.wording import counted, inflected, shortened
from agentgit.service.report import Report, ReportSession

_MAX_LISTED = 8
_MAX_VALUES_OF_A_FACT = 3


def overview_page(report: Report) -> Content:
    decisions = report.of_kind("decision")
    figures = [
        _figure(charts.agent_share(report.writers), "of lines by agents", "files.html"),
        _count(len(report.sessions), "session", "sessions.html"),
        _count(len(decisions), "decision", "decisions.html"),
        _count(len(report.of_kind("dead_end")), "dead end", "search.html?kind=dead_end"),
        _count(len(report.stale), "stale reason", "search.html?state=stale"),
    ]
    lead = f"{counted(len(report.records), 'record')} beside {counted(len(report.files), 'file')}."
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


def files_page(report: Report) -> Content:
    rows = []
    for file in report.files.values():
        if not file.blame:
            continue
        stale = [reason for reason in file.blame.reasons if reason.record.id in report.stale]
        cells = [
            tag("a.stop.path", file.path, href=file_address(file.path)),
            charts.bar(charts.writer_segments(report, file.writers)),
        ]
        numbers: list[Content] = [
            charts.agent_share(file.writers),
            f"{file.writers.total():,}",
            len(file.blame.reasons),
            len(stale) or None,
        ]
        rows.append(_row("td", cells, numbers))
    lead = (
        f"{len(rows):,} of {counted(len(report.files), 'file')} have a record or an agent's line."
    )
    head = _row("th", ("File", "Writers"), ("By agents", "Lines", "Records", "Stale"))
    return [page_title("Files", lead), _table(head, rows)]


def sessions_page(report: Report) -> Content:
    rows = []
    for session in sorted(report.sessions.values(), key=_start_time, reverse=True):
        title = shortened(session.title, 200).strip() or "Untitled"
        link = tag("a.stop", title, href=session_address(session))
        started = cards.date(session.records[0]) if session.records else None
        kinds = Counter(record.kind for record in session.records)
        counts = (len(session.records), kinds["decision"], kinds["dead_end"], session.lines.total())
        numbers = [f"{count:,}" if count else None for count in counts]
        rows.append(_row("td", (link, session.agent, started), numbers))
    lead = f"{counted(len(rows), 'session')}, newest first."
    head = _row(
        "th", ("Session", "Agent", "Started"), ("Records", "Decisions", "Dead ends", "Lines")
    )
    return [page_title("Sessions", lead), _table(head, rows)]


def session_page(report: Report, session: ReportSession) -> Content:
    facts = [session.agent, f"session {session.name}"]
    for name in ("model", "author", "branch"):
        values = dict.fromkeys(record.field_text(name) for record in session.records)
        facts += list(values)[:_MAX_VALUES_OF_A_FACT]
    lead = " · ".join(shortened(fact, 100) for fact in facts if fact)
    lines = panel("Its lines that remain", _lines_by_file(session))
    return [
        page_title(shortened(session.title, 200), lead),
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
        link = tag("a.path", path, href=file_address(path))
        items.append(tag("li", link, tag("span", f"{count:,}")))
    return tag("ul.written", items)


def _start_time(session: ReportSession) -> str:
    return session.records[0].time if session.records else ""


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


def _row(cell: str, texts: Sequence[Content], numbers: Sequence[Content]) -> Html:
    cells = [tag(cell, text) for text in texts]
    cells += [tag(f"{cell}.number", number) for number in numbers]
    return tag("tr", cells)


def _table(head: Html, rows: list[Html]) -> Html:
    return tag("div.panel.listing", tag("table", tag("thead", head), tag("tbody", rows)))
