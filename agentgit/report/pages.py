"""The overview, the lists, a session's timeline, and search."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence

from agentgit.formats.report_data import Report, Session
from agentgit.formats.wording import label, particulars, shortened, visible
from agentgit.model.record import Record
from agentgit.report import cards, charts
from agentgit.report.markup import Content, Html, counted, tag

_MOST_LISTED = 8
_MOST_SEARCHED = 20_000  # characters of one record


def _panel(heading: str, content: Content, classes: str = "") -> Html:
    return tag(f"section.panel.{classes}", tag("h2", heading), content)


def _title(heading: str, lead: Content) -> Html:
    return tag("div.title", tag("h1", heading), tag("p.lead", lead))


def _newest(report: Report, records: Sequence[Record], search: str, if_none: str) -> Content:
    if not records:
        return tag("p.empty", if_none)
    more = tag("a.more", f"See all {len(records):,}", href=f"search.html?{search}")
    listed = (cards.brief(report, record) for record in reversed(records[-_MOST_LISTED:]))
    return [tag("ul.briefs", listed), more if len(records) > _MOST_LISTED else None]


def overview(report: Report) -> Content:
    decisions, dead_ends = (
        [record for record in report.records.values() if record.kind == kind]
        for kind in ("decision", "dead_end")
    )
    figures = (
        (charts.agent_share(report.writers), "of lines by agents", "files.html"),
        (*counted(len(report.sessions), "session").split(" ", 1), "sessions.html"),
        (*counted(len(decisions), "decision").split(" ", 1), "decisions.html"),
        (*counted(len(dead_ends), "dead end").split(" ", 1), "search.html?kind=dead_end"),
        (*counted(len(report.stale), "stale reason").split(" ", 1), "search.html?state=stale"),
    )
    lead = f"{counted(len(report.records), 'record')} beside {counted(len(report.files), 'file')}."
    if report.left_out:
        lead += f" {counted(report.left_out, 'older record')} did not fit; see --max-records."
    stale = _newest(report, list(report.stale.values()), "state=stale", "No reason is stale.")
    latest = _newest(report, decisions, "kind=decision", "No decision is on record.")
    return [
        _title(report.project, lead),
        tag("div.figures", (tag("a", tag("b", n), " ", what, href=to) for n, what, to in figures)),
        tag(
            "div.panels",
            _panel("Who wrote the lines", charts.authorship(report), "authorship"),
            _panel("Do the reasons still hold?", charts.staleness(report), "staleness"),
            _panel("Records over time", charts.activity(report), "wide"),
            _panel("Stale reasons", stale),
            _panel("Latest decisions", latest),
        ),
    ]


def _table(headings: Sequence[str], rows: Iterable[Sequence[Content]], numbers: int) -> Html:
    """The last `numbers` columns hold numbers."""
    classes = [""] * (len(headings) - numbers) + ["number"] * numbers

    def row(cell: str, values: Sequence[Content]) -> Html:
        return tag("tr", (tag(f"{cell}.{c}", v) for c, v in zip(classes, values, strict=True)))

    head, body = row("th", headings), (row("td", values) for values in rows)
    return tag("div.panel.listing", tag("table", tag("thead", head), tag("tbody", body)))


def files_page(report: Report) -> Content:
    rows = [
        (
            tag("a.stop.path", file.path, href=file.page),
            charts.bar(charts.writer_parts(report, file.writers)),
            charts.agent_share(file.writers),
            f"{file.writers.total():,}",
            len(file.blame.reasons),
            sum(reason.record.id in report.stale for reason in file.blame.reasons) or None,
        )
        for file in report.files.values()
        if file.blame
    ]
    lead = (
        f"{len(rows):,} of {counted(len(report.files), 'file')} have a record or an agent's line."
    )
    headings = ("File", "Writers", "By agents", "Lines", "Records", "Stale")
    return [_title("Files", lead), _table(headings, rows, 4)]


def _started(session: Session) -> str:
    return session.records[0].time if session.records else ""


def sessions_page(report: Report) -> Content:
    rows = []
    for session in sorted(report.sessions.values(), key=_started, reverse=True):
        kinds = Counter(record.kind for record in session.records)
        counts = (len(session.records), kinds["decision"], kinds["dead_end"], session.lines.total())
        title = tag(
            "a.stop", shortened(session.title, 200).strip() or "Untitled", href=session.page
        )
        started = cards.date(session.records[0]) if session.records else None
        rows.append((title, session.agent, started, *(f"{n:,}" if n else None for n in counts)))
    headings = ("Session", "Agent", "Started", "Records", "Decisions", "Dead ends", "Lines")
    return [
        _title("Sessions", f"{counted(len(rows), 'session')}, newest first."),
        _table(headings, rows, 4),
    ]


def session_page(report: Report, session: Session) -> Content:
    facts = [session.agent, f"session {session.name}"]
    for name in ("model", "author", "branch"):
        facts += list(dict.fromkeys(record.field_text(name) for record in session.records))[:3]
    steps = [
        tag(f"li.{cards.kind_class(record)}", cards.in_full(report, record))
        for record in session.records
    ]
    written = [
        tag("li", tag("a.path", path, href=report.files[path].page), tag("span", f"{count:,}"))
        for path, count in session.lines.most_common()
    ]
    lines = tag("ul.written", written) if written else tag("p.empty", "None.")
    return [
        _title(shortened(session.title, 200), " · ".join(shortened(f, 100) for f in facts if f)),
        tag(
            "div.session",
            tag("ol.timeline", steps) if steps else tag("p.empty", "It left no journal entry."),
            _panel("Its lines that remain", lines),
        ),
    ]


def search_page(report: Report) -> Content:
    def choice(name: str, values: Iterable[str]) -> Html:
        options = (
            tag("option", label(shortened(v, 30)), value=v) for v in sorted(set(values)) if v
        )
        return tag(
            "select", tag("option", f"Any {name}", value=""), options, name=name, aria_label=name
        )

    records = report.records.values()
    return [
        _title("Search", "Records and files that hold every word. Put a phrase in quotes."),
        tag(
            "form.filters",
            tag(
                "input",
                type="search",
                name="q",
                aria_label="Words",
                placeholder="Words, a path or an id",
            ),
            choice("kind", ["file", *(record.kind for record in records)]),
            choice("state", (cards.status(report, record) for record in records)),
            choice("agent", (record.agent for record in records)),
            id="filters",
        ),
        tag("noscript", tag("p.empty", "Search needs JavaScript. The other pages do not.")),
        tag("p.lead", id="count", role="status"),
        tag("ul.briefs.panel", id="results"),
        tag("script", src="records.js"),
    ]


def search_data(report: Report) -> str:
    """A script, since a page opened from a disk may not fetch JSON."""
    entries = []
    for record in reversed(report.records.values()):
        said = [record.field_text("body"), *(v for _, v in particulars(record)), record.detail]
        entry = {
            "href": report.address(record),
            "kind": record.kind,
            "colour": cards.kind_class(record),
            "state": cards.status(report, record),
            "agent": record.agent,
            "date": record.time[:10],
            "summary": shortened(record.summary, 500),
            "text": " · ".join(filter(None, [*said, *record.paths, *record.tags]))[:_MOST_SEARCHED],
            "names": f"{record.id} {record.field_text('session')}",
        }
        entries.append({name: visible(value) for name, value in entry.items()})
    blank = dict.fromkeys(("state", "agent", "date", "text", "names"), "")
    for file in report.files.values():
        if file.blame:
            about = {"href": file.page, "kind": "file", "colour": "k-other"}
            entries.append(blank | about | {"summary": visible(file.path)})
    return f"window.RECORDS = {json.dumps(entries, separators=(',', ':'))};\n"
