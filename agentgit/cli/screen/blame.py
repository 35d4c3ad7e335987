"""Blame for a terminal: a narrow gutter, with long lines folded under their code."""

import sys
from collections.abc import Iterator
from itertools import chain

from rich.cells import cell_len, chop_cells, set_cell_size

from agentgit.cli.blame_view import (
    MOST_IN_FULL,
    MOST_ON_NO_LINE,
    TRAILER_NOTE,
    date_of,
    numbered_reasons,
    short_note,
    whereabouts,
)
from agentgit.cli.output import Piece, Row, display, rows_as_text, safe
from agentgit.cli.record_view import state_piece
from agentgit.cli.screen.canvas import Parts, rendered, screen_width, section, text
from agentgit.cli.screen.cards import headline, reasoning, spaced
from agentgit.model.ids import RecordId, short_session
from agentgit.service.blame import Blame, Line, Reason
from agentgit.service.caller import Caller
from agentgit.service.terminal import terminal_settings

_COMMIT_WIDTH = 7
_NARROW_NAME = 7
_WIDE_NAME = 18
_WIDE_SCREEN = 130
_NARROWEST_CODE = 20


def draw_blame(caller: Caller, blame: Blame) -> None:
    settings = terminal_settings(caller, paged=True)
    coloured = settings.uses_colour(sys.stdout)
    samples = blame.sample_lines()
    on_lines = numbered_reasons(blame, samples)
    # Rows by the thousand are padded by hand, as rich would take seconds over them.
    rows = _code_rows(blame, _marks(samples, on_lines), screen_width())
    notes: Parts = []
    if len(on_lines) > MOST_IN_FULL:
        short_notes = (short_note(number, each) for number, each in enumerate(on_lines, 1))
        rows = chain(rows, [""], short_notes)
    else:
        cards = [_card(reason, f"[{number}] ") for number, reason in enumerate(on_lines, 1)]
        notes += section("Reasons", spaced(cards))
    notes += _on_no_line(blame)
    if any(line.co_author for line in samples):
        notes += [text(), text((TRAILER_NOTE, "dim"))]
    display(settings, chain(rows_as_text(rows, coloured), [rendered(notes, coloured)]))


def _code_rows(blame: Blame, marks: dict[tuple[RecordId, ...], Piece], width: int) -> Iterator[Row]:
    name_width = _WIDE_NAME if width >= _WIDE_SCREEN else _NARROW_NAME
    no_origin = [(" " * (_COMMIT_WIDTH + 1 + name_width), "")]
    digits = len(str(blame.lines[-1].number)) if blame.lines else 1
    mark_width = len(marks[()][0])
    code_width = max(width - len(no_origin[0][0]) - digits - mark_width - 2, _NARROWEST_CODE)
    previous: Line | None = None
    origin: Iterator[list[Piece]] = iter(())
    for line in blame.lines:
        if not previous or not _continues(previous, line):
            origin = _origin(blame, line, name_width)
        previous = line
        first, *rest = _folded(safe(line.text).expandtabs(4), code_width)
        number = (f" {line.number:>{digits}} ", "dim")
        yield [*next(origin, no_origin), number, marks[tuple(line.records)], (first, "")]
        for more in rest:
            fold = (f" {'↪':>{digits}} {'':{mark_width}}", "dim")
            yield [*next(origin, no_origin), fold, (more, "")]


def _folded(code: str, width: int) -> Iterator[str]:
    """The parts of a line, broken after a space where one is near, and indented as it is."""
    if cell_len(code) <= width:
        yield code
        return
    hanging = " " * min(len(code) - len(code.lstrip(" ")) + 2, width // 2)
    indent = ""
    start = 0
    while start < len(code):
        room = width - len(indent)
        part = chop_cells(code[start : start + room], room)[0]
        if start + len(part) < len(code) and (space := part.rfind(" ")) > len(part) // 2:
            part = part[: space + 1]
        yield indent + part
        start += len(part)
        indent = hanging


def _continues(previous: Line, line: Line) -> bool:
    is_next = previous.number + 1 == line.number
    return is_next and (previous.commit, previous.session) == (line.commit, line.session)


def _origin(blame: Blame, line: Line, name_width: int) -> Iterator[list[Piece]]:
    """The gutter of a run of lines with one origin: commit and writer, then session, then date."""
    commit = blame.commit_of(line)
    if line.session:
        name = (_fitted(line.agent or "agent", name_width), "cyan")
    elif line.co_author:
        name = ((_fitted(line.co_author, name_width - 1).rstrip() + "?").ljust(name_width), "cyan")
    else:
        name = (_fitted(commit.author if commit else "", name_width), "")
    yield [((line.commit or "0" * _COMMIT_WIDTH)[:_COMMIT_WIDTH] + " ", "yellow"), name]
    width = _COMMIT_WIDTH + 1 + name_width
    if line.session:
        yield [(_fitted(f"  {short_session(line.session)}", width), "dim cyan")]
    yield [(_fitted(f"  {date_of(blame, line) or 'not committed'}", width), "dim")]


def _fitted(name: str, width: int) -> str:
    """A name that is too long loses its later words before it loses letters."""
    name = safe(name).expandtabs(1)
    if cell_len(name) > width and not name.startswith(" "):
        name = name.split(" ")[0]
    return set_cell_size(name, width)


def _marks(samples: list[Line], on_lines: list[Reason]) -> dict[tuple[RecordId, ...], Piece]:
    """The number of a line's last record, with a `+` if it has others."""
    numbers = {reason.record.id: number for number, reason in enumerate(on_lines, 1)}
    stale = {reason.record.id for reason in on_lines if reason.status.is_outdated}
    texts: dict[tuple[RecordId, ...], str] = {(): ""}
    for group in {tuple(line.records) for line in samples if line.records}:
        texts[group] = f"[{max(numbers[key] for key in group)}{'+' if group[1:] else ''}] "
    width = max(map(len, texts.values()))
    return {
        group: (mark.ljust(width), "green" if stale.isdisjoint(group) else "red")
        for group, mark in texts.items()
    }


def _on_no_line(blame: Blame) -> Parts:
    others = [reason for reason in blame.reasons if not reason.lines]
    cards = [_card(reason, "  ", is_brief=True) for reason in others[-MOST_ON_NO_LINE:]]
    if len(others) > MOST_ON_NO_LINE:
        earlier = f"  {len(others) - MOST_ON_NO_LINE} earlier: git agent log -- {blame.path}"
        cards.append([text((earlier, "dim"))])
    return section("About this file, on no line", spaced(cards))


def _card(reason: Reason, label: str, is_brief: bool = False) -> Parts:
    record = reason.record
    notes = [
        *((fact, "dim") for fact in whereabouts(reason)),
        state_piece(record, reason.freshness),
    ]
    card = headline(record, notes, (label, "bold"))
    return card if is_brief or reason.status.ended else card + reasoning(record)
