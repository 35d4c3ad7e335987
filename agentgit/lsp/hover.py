"""The hover: who wrote a line, and why.

Whatever a record or a commit says goes inside a code fence. Escaping would not do, since editors
make links of bare addresses, and some show the backslashes.
"""

from typing import NamedTuple

from lsprotocol import types

from agentgit.lsp.document import Document, Snapshot, lines_of
from agentgit.lsp.wording import kind_of, label, paragraphs
from agentgit.model.ids import short_session
from agentgit.model.kinds import KINDS
from agentgit.model.markdown import fenced
from agentgit.model.record import Record
from agentgit.model.times import utc_day
from agentgit.service.blame import Line, Reason

_MOST_REASONS = 4
_LINES_OF_A_REASON = 10
_LINES_OF_A_MESSAGE = 6
_LINES_OF_A_SUBJECT = 2


class _Section(NamedTuple):
    heading: str  # our own words and ids alone
    quoted: list[str]


def hover(document: Document, position: int, as_markdown: bool) -> types.Hover | None:
    """From the last snapshot, so that it never waits for the refresh after a keystroke."""
    snapshot = document.snapshot
    lines = lines_of(document.text)
    if not snapshot or position >= len(lines) or not lines[position].strip():
        return None
    (earlier,) = document.earlier_lines(snapshot, range(position, position + 1))
    reasons = [] if earlier.position is None else snapshot.reasons_on(earlier.position)
    sections = [_reason(reason) for reason in reasons[:_MOST_REASONS]]
    if len(reasons) > _MOST_REASONS:
        sections.append(_Section(f"{len(reasons) - _MOST_REASONS} more in git agent blame", []))
    if earlier.is_edited or earlier.position is None:
        note = "; its reasons are as they stood before" if reasons else ""
        sections.append(_Section(f"Edited just now{note}", []))
    elif line := snapshot.blamed_line(earlier.position):
        sections += _authorship(snapshot, line)
        sections += [_overview(each.record) for each in snapshot.annotations.overview_of(line)]
    if not sections:
        return None
    span = document.range_of(lines, range(position, position + 1))
    return types.Hover(_markup(sections, as_markdown), span)


def _reason(reason: Reason) -> _Section:
    record = reason.record
    heading = f"{kind_of(record).capitalize()} {record.short_id}"
    if not reason.lines:
        heading += ", about the whole file"
    if reason.status.is_outdated:
        heading += " (stale)"
    said = [record.summary]
    for field in KINDS.get(record.kind, ()):
        if text := record.field_text(field.name):
            said.append(f"{field.name.replace('_', ' ').capitalize()}: {text}")
    rows = paragraphs("\n".join([*said, record.detail]), _LINES_OF_A_REASON)
    rows += [f"[{label(doubt)}]" for doubt in reason.status.labels()]
    return _Section(heading, [*rows, label(f"-- {_source(record)}, {record.time[:10]}")])


def _overview(record: Record) -> _Section:
    heading = f"The session's {kind_of(record)} {record.short_id}, not about this line alone"
    return _Section(heading, paragraphs(record.summary, _LINES_OF_A_MESSAGE))


def _source(record: Record) -> str:
    if record.derived:
        return f"learnt from {record.derived.describe()}"
    return f"{record.agent}/{short_session(record.session)}" if record.session else record.agent


def _authorship(snapshot: Snapshot, line: Line) -> list[_Section]:
    rows = []
    if line.session:
        rows.append(label(f"Written by {line.agent or 'an agent'}/{short_session(line.session)}"))
    elif line.co_author:
        rows.append(label(f"A trailer names {line.co_author}, which is weaker evidence"))
    commit = snapshot.annotations.blame.commit_of(line)
    if not commit or not line.commit:
        return [_Section("Not committed yet", rows)]
    rows.insert(0, label(f"-- {commit.author}, {utc_day(commit.time)}"))
    heading = f"Commit {line.commit[:8]}"
    subject = paragraphs(commit.subject, _LINES_OF_A_SUBJECT)
    writing = snapshot.writing_commits.get(line.number - 1)
    body = []
    if writing and writing.message:
        body = paragraphs(writing.message.detail, _LINES_OF_A_MESSAGE)
    if not writing or writing.id == line.commit:
        return [_Section(heading, subject + body + rows)]
    earlier = f"Written in {writing.id[:8]}; later commits changed only its layout"
    return [
        _Section(heading, subject + rows),
        _Section(earlier, paragraphs(writing.subject, _LINES_OF_A_SUBJECT) + body),
    ]


def _markup(sections: list[_Section], as_markdown: bool) -> types.MarkupContent:
    blocks = []
    for heading, quoted in sections:
        if as_markdown:
            rows = [f"**{heading}**", *(fenced("\n".join(quoted)) if quoted else [])]
        else:
            rows = [heading, *(f"  {row}" for row in quoted)]
        blocks.append("\n".join(rows))
    kind = types.MarkupKind.Markdown if as_markdown else types.MarkupKind.PlainText
    return types.MarkupContent(kind, "\n\n".join(blocks))
