"""Blame as text: like `git blame`, with a margin for session and reason."""

from collections.abc import Iterator

from agentgit.cli.output import Piece, Row
from agentgit.cli.record_line import byline, kind_style
from agentgit.cli.record_view import places_text, reasoning, spans, state_piece
from agentgit.model.ids import RecordId, short_id, short_session
from agentgit.model.times import utc_day
from agentgit.service.blame import Blame, Line, Reason
from agentgit.system.terminal import cell_width, safe

_WIDEST_NAME = 20
_MOST_MARKS = 3
MOST_IN_FULL = 40  # past this many records, each gets one line
MOST_ON_NO_LINE = 20
TRAILER_NOTE = "?: only the commit's trailer names this agent, and not which lines it wrote"


def annotated(blame: Blame) -> Iterator[Row]:
    """The lines, each marked with its records' numbers, and those records below."""
    samples = blame.sample_lines()
    on_lines = numbered_reasons(blame, samples)
    yield from _lines(blame, samples, on_lines)
    if any(line.co_author for line in samples):
        yield from ("", [(TRAILER_NOTE, "dim")])
    yield from _notes(blame, on_lines)


def numbered_reasons(blame: Blame, samples: list[Line]) -> list[Reason]:
    """The records on the lines shown, in the order of their numbers in the margin."""
    shown = {key for line in samples for key in line.records}
    return sorted((r for r in blame.reasons if r.record.id in shown), key=lambda r: r.lines[0])


def _lines(blame: Blame, samples: list[Line], on_lines: list[Reason]) -> Iterator[Row]:
    # Most lines share their margin with a neighbour, so each distinct part is made once.
    origins = _origins(blame, samples)
    marks = _marks({tuple(line.records) for line in samples}, on_lines)
    digits = len(str(blame.lines[-1].number)) if blame.lines else 1
    for number, text, commit, session, agent, _, records, _ in blame.lines:
        yield [
            *origins[commit, session, agent],
            (f"{str(number).rjust(digits)}) ", "dim"),
            marks[tuple(records)],
            (text, ""),
        ]


def _origins(blame: Blame, lines: list[Line]) -> dict[tuple[str | None, ...], list[Piece]]:
    """The commit, writer and date in the margin, by commit, session and agent."""
    samples = {(line.commit, line.session, line.agent): line for line in lines}
    names = {key: safe(_writer(blame, line))[:_WIDEST_NAME] for key, line in samples.items()}
    width = max(map(cell_width, names.values()), default=0)
    return {
        key: [
            ((line.commit or "0" * 8)[:8], "yellow"),
            (" (", ""),
            (names[key] + " " * (width - cell_width(names[key])), "cyan" if line.session else ""),
            (f" {date_of(blame, line):10} ", "dim"),
        ]
        for key, line in samples.items()
    }


def _marks(
    groups: set[tuple[RecordId, ...]], on_lines: list[Reason]
) -> dict[tuple[RecordId, ...], tuple[str, str]]:
    """The numbers that stand beside a line, by the ids of its records."""
    numbers = {reason.record.id: n for n, reason in enumerate(on_lines, 1)}
    stale = {reason.record.id for reason in on_lines if reason.status.is_outdated}
    texts = {group: _mark(sorted(numbers[key] for key in group)) for group in groups}
    width = max(map(len, texts.values()), default=0)
    return {
        group: (text.ljust(width), "green" if stale.isdisjoint(group) else "red")
        for group, text in texts.items()
    }


def _notes(blame: Blame, on_lines: list[Reason]) -> list[Row]:
    rows: list[Row] = []
    if len(on_lines) > MOST_IN_FULL:
        rows.append("")
        rows += [short_note(number, reason) for number, reason in enumerate(on_lines, 1)]
    else:
        for number, reason in enumerate(on_lines, 1):
            rows += ["", *_note(f"[{number}]", reason)]
    others = [reason for reason in blame.reasons if not reason.lines]
    if others:
        rows += ["", [("About this file, on no line:", "bold")]]
    for reason in others[-MOST_ON_NO_LINE:]:
        rows += _note(" - ", reason)
    if len(others) > MOST_ON_NO_LINE:
        earlier = len(others) - MOST_ON_NO_LINE
        rows.append(f" and {earlier} earlier; see `git agent log -- {blame.path}`")
    return rows


def porcelain(blame: Blame) -> Iterator[Row]:
    """For scripts: `record` rows, then a `line` row and the tab-led text for each line."""
    for reason in blame.reasons:
        record, freshness = reason.record, reason.freshness
        verdict = f"{freshness.state} {freshness.stale_since or '-'}"
        yield f"record {record.id} {_word(record.kind)} {verdict} {record.summary}"
    for line in blame.lines:
        who = f"{_word(line.agent)} {_word(line.session)}"
        yield f"line {line.number} {line.commit or '-'} {who} {','.join(line.records) or '-'}"
        yield f"\t{line.text}"


def _word(text: str | None) -> str:
    return "_".join((text or "").split()) or "-"


def _writer(blame: Blame, line: Line) -> str:
    if line.session:
        return f"{line.agent or 'agent'}/{short_session(line.session)}"
    if line.co_author:
        return f"{line.co_author}?"
    commit = blame.commit_of(line)
    return commit.author if commit else "Not committed"


def date_of(blame: Blame, line: Line) -> str:
    commit = blame.commit_of(line)
    return utc_day(commit.time) if commit else ""


def _mark(numbers: list[int]) -> str:
    more = "+" if len(numbers) > _MOST_MARKS else ""
    return f"[{','.join(map(str, numbers[-_MOST_MARKS:]))}{more}] " if numbers else ""


def short_note(number: int, reason: Reason) -> Row:
    record = reason.record
    state, style = state_piece(record, reason.freshness, with_reason=False)
    about = f" {record.short_id} {record.kind}: {record.summary}"
    return [(f"[{number}] {state}", style), (about, "")]


def whereabouts(reason: Reason) -> list[str]:
    """Where a record's code is, and what has ended it."""
    status, freshness = reason.status, reason.freshness
    facts = []
    if reason.lines:
        facts.append(f"lines {spans(reason.lines)}")
    elif freshness.places and not status.ended and freshness.places[0].lines:
        facts.append(f"now at {places_text(freshness)}")
    facts += [f"superseded by {short_id(key)}" for key in status.superseded_by]
    facts += [f"retired by {short_id(key)}" for key in status.retired_by]
    return facts


def _note(label: str, reason: Reason) -> list[Row]:
    record, status, freshness = reason.record, reason.status, reason.freshness
    facts = [record.short_id, byline(record), record.time[:10], *whereabouts(reason)]
    heading = [(f"{label} ", "bold"), (f"{record.kind}: ", kind_style(record.kind))]
    state = state_piece(record, freshness)
    rows: list[Row] = [
        [*heading, (record.summary, "bold")],
        [(f"    {', '.join(facts)}, ", "dim"), state],
    ]
    return rows if status.ended else rows + reasoning(record, "    ")
