"""Draws a file's page: highlighted source, its writers in the gutter, and reasons in the margin."""

from agentgit.model.ids import session_slug
from agentgit.report import cards, charts
from agentgit.report.addresses import session_address
from agentgit.report.highlighting import highlighted
from agentgit.report.markup import Content, Html, render, tag
from agentgit.report.wording import counted
from agentgit.service.report import Blame, Line, Report, ReportFile, writer_of


def file_page(report: Report, file: ReportFile, blame: Blame) -> Content:
    notes_by_line: dict[int, list[Html]] = {}
    other_notes = []
    for reason in blame.reasons:
        note = cards.margin_note(report, reason.record, reason.lines)
        if reason.lines:
            notes_by_line.setdefault(reason.lines[0], []).append(note)
        else:
            other_notes.append(note)
    lead = [f"{counted(len(blame.lines), 'line')} · {counted(len(blame.reasons), 'record')}"]
    if other_notes:
        lead += [" · ", tag("a.more", f"{len(other_notes):,} below the code", href="#rest")]
    legend = charts.legend(charts.writer_segments(report, file.writers))
    code = tag("div.code", _rows(report, blame, notes_by_line))
    content = [
        tag("div.title", tag("h1.path", file.path), tag("p.lead", lead), legend),
        tag("div.source.annotated" if notes_by_line else "div.source", code),
    ]
    if other_notes:
        heading = tag("h2", "About the whole file, or code that is gone")
        content.append(tag("section", heading, tag("div.notes", other_notes), id="rest"))
    return content


def _rows(report: Report, blame: Blame, notes_by_line: dict[int, list[Html]]) -> list[Html]:
    rows = []
    previous_writer = None
    texts = highlighted(blame.path, [line.text for line in blame.lines])
    for line, text in zip(blame.lines, texts, strict=True):
        writer = _writer(report, blame, line)
        colour = charts.writer_colour(report, writer_of(line))
        element_id = f"L{line.number}"
        row = tag(
            f"div.line.{colour}.{_reason_class(report, line)}",
            tag("span.who", writer if writer != previous_writer else None),
            tag("a.n", href=f"#{element_id}", data_n=line.number, tabindex=-1, aria_hidden="true"),
            tag("code", text),
            id=element_id,
        )
        rows += notes_by_line.get(line.number, [])
        rows.append(row)
        previous_writer = writer
    return rows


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
