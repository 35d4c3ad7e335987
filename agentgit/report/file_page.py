"""Draws a file's page: highlighted source, its writers in the gutter, and reasons in the margin."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from agentgit.model.ids import session_slug
from agentgit.report import cards, charts
from agentgit.report.addresses import session_address
from agentgit.report.folder_pages import path_heading
from agentgit.report.highlighting import HIGHLIGHTER, highlighted
from agentgit.report.markup import Content, Html, render, tag
from agentgit.report.wording import counted
from agentgit.service.report import Blame, Line, Report, ReportFile, writer_of

_LINES_ON_A_SCREEN = 40
_MAX_NODES = 8


class _LineLook(NamedTuple):
    colour: str
    reason_class: str
    writer: Html | None  # None if the line above has the same


class FilePage:
    """Drawing the lines takes far longer than the rest, so it can be left out."""

    def __init__(self, report: Report, file: ReportFile, blame: Blame) -> None:
        self._path = file.path
        self._texts = [line.text for line in blame.lines]
        self._looks = _looks(report, blame)
        self._notes_by_line: dict[int, list[Html]] = {}
        self._other_notes = []
        for reason in blame.reasons:
            note = cards.margin_note(report, reason.record, reason.lines)
            if reason.lines:
                self._notes_by_line.setdefault(reason.lines[0], []).append(note)
            else:
                self._other_notes.append(note)
        self._top = [_title(report, file, blame), _planned(report, file), _outline(report, blame)]

    def draft(self) -> Content:
        """The page with its lines as plain data. It changes whenever the page would."""
        inputs = [HIGHLIGHTER, self._texts, self._looks, self._notes_by_line]
        return self._around(Html(json.dumps(inputs)))

    def content(self) -> Content:
        return self._around(self._rows())

    def _around(self, rows: Content) -> Content:
        source = "div.source.annotated" if self._notes_by_line else "div.source"
        content = [self._top, tag(source, tag("div.code", rows))]
        if self._other_notes:
            heading = tag("h2", "About the whole file, or code that is gone")
            content.append(tag("section", heading, tag("div.notes", self._other_notes), id="rest"))
        return content

    def _rows(self) -> Iterator[Content]:
        lines = zip(self._looks, highlighted(self._path, self._texts), strict=True)
        for number, (look, text) in enumerate(lines, 1):
            yield from self._notes_by_line.get(number, ())
            # Spelt out, since `tag` would take most of a report's time. Each part is safe markup.
            classes = " ".join(filter(None, ("line", look.colour, look.reason_class)))
            yield Html(
                f'<div class="{classes}" id="L{number}">'
                f'<span class="who">{look.writer or ""}</span>'
                f'<a class="n" href="#L{number}" data-n="{number}" tabindex="-1"'
                f' aria-hidden="true"></a><code>{text}</code></div>'
            )


def _title(report: Report, file: ReportFile, blame: Blame) -> Html:
    lead = [f"{counted(len(blame.lines), 'line')} · {counted(len(blame.reasons), 'record')}"]
    if below := sum(not reason.lines for reason in blame.reasons):
        lead += [" · ", tag("a.more", f"{below:,} below the code", href="#rest")]
    if former := report.former_names.get(file.path):
        lead.append(f" · formerly {', '.join(former)}")
    legend = charts.legend(charts.writer_segments(report, file.writers))
    return tag("div.title", path_heading(file.path), tag("p.lead", lead), legend)


def _planned(report: Report, file: ReportFile) -> Html | None:
    """Links to the latest tasks and features that the file has code for."""
    entries = report.planned_by_file.get(file.path, [])
    links = [cards.node_link(report, entry.node, "more") for entry in entries[-_MAX_NODES:]]
    if len(entries) > _MAX_NODES:
        links.append(tag("span", f"and {len(entries) - _MAX_NODES:,} more"))
    return tag("p.about.planned", tag("span", "Written for"), links) if links else None


def _outline(report: Report, blame: Blame) -> Content:
    """Lists a long file's reasons in the order of their lines, with a way back to the list."""
    if len(blame.lines) <= _LINES_ON_A_SCREEN or not blame.reasons:
        return None
    in_order = sorted(blame.reasons, key=lambda reason: (not reason.lines, reason.lines[:1]))
    items = [cards.outline_item(report, reason.record, reason.lines) for reason in in_order]
    heading = tag("h2", f"{counted(len(items), 'reason')} in this file")
    return [
        tag("section.panel.outline", heading, tag("ol", items), id="reasons"),
        tag("a.to-outline", "↑ Reasons", href="#reasons"),
    ]


def _looks(report: Report, blame: Blame) -> list[_LineLook]:
    looks = []
    writer: str | None = None
    for _, run in groupby(blame.lines, lambda line: (line.session, line.agent, line.commit)):
        lines = list(run)
        previous, writer = writer, _writer(report, blame, lines[0])
        colour = charts.writer_colour(report, writer_of(lines[0]))
        for line in lines:
            is_new = line is lines[0] and writer != previous
            looks.append(_LineLook(colour, _reason_class(report, line), writer if is_new else None))
    return looks


def _reason_class(report: Report, line: Line) -> str:
    if any(record_id in report.stale for record_id in line.records):
        return "doubted"
    return "explained" if line.records else ""


def _writer(report: Report, blame: Blame, line: Line) -> Html:
    """Returns a link to the agent's session, or else the name of the commit's author."""
    if line.session:
        session = report.sessions[session_slug(line.session)]
        address = session_address(session)
        return tag("a", writer_of(line), href=address, title=session.title[:200], tabindex=-1)
    commit = blame.commit_of(line)
    return render(commit.author if commit else "")
