"""What commands print with: plain lines, JSON, styled rows and a progress bar."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import TypeAlias, TypeVar

from agentgit.service.caller import Caller
from agentgit.service.terminal import TerminalSettings, is_an_agent, terminal_settings
from agentgit.system.busy_notice import notice_hidden
from agentgit.system.terminal import complain, page, paint, safe, write_output

__all__ = [
    "Piece",
    "Row",
    "complain",
    "display",
    "emit",
    "emit_large",
    "for_a_person",
    "on_terminal",
    "plural",
    "rows_as_text",
    "safe",
    "say",
    "show",
    "show_progress",
]

Piece: TypeAlias = tuple[str, str]  # some text, and its style, such as "bold red"
Row: TypeAlias = str | list[Piece]  # one line of output

_Item = TypeVar("_Item")

_BAR_WIDTH = 30
_BATCH = 10_000


def say(*lines: str) -> None:
    """Print plain lines."""
    write_output("".join(f"{safe(line)}\n" for line in lines))


def emit(*values: object) -> None:
    """Print JSON, one value a line. It is ASCII, so it carries no escape to a terminal."""
    write_output("".join(f"{json.dumps(value)}\n" for value in values))


def emit_large(fields: Mapping[str, object]) -> None:
    """As `emit`, for one object. A field that is an iterator is printed as a list, in parts."""
    write_output("{")
    for number, (name, value) in enumerate(fields.items()):
        write_output(f"{', ' if number else ''}{json.dumps(name)}: ")
        if not isinstance(value, Iterator):
            write_output(json.dumps(value))
            continue
        write_output("[")
        for part, batch in enumerate(_in_batches(value)):
            write_output((", " if part else "") + json.dumps(batch)[1:-1])
        write_output("]")
    write_output("}\n")


def plural(number: int, noun: str) -> str:
    """Return a count with its noun, such as "1 record" or "2 records"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def on_terminal() -> bool:
    return sys.stdout.isatty()


def for_a_person(caller: Caller) -> bool:
    """Whether to draw a view from `agentgit.cli.screen`, in place of the form that is piped."""
    return on_terminal() and not is_an_agent(caller)


def show(caller: Caller, rows: Iterable[Row]) -> None:
    """Print rows, in colour and through a pager where git would use them."""
    settings = terminal_settings(caller, paged=on_terminal())
    display(settings, rows_as_text(rows, settings.uses_colour(sys.stdout)))


def rows_as_text(rows: Iterable[Row], coloured: bool) -> Iterator[str]:
    """The text in parts, so that long output is never in memory whole."""
    as_line = _coloured_line if coloured else _plain_line
    for batch in _in_batches(map(as_line, rows)):
        yield "\n".join(batch) + "\n"


def display(settings: TerminalSettings, parts: Iterable[str]) -> None:
    """Print text that is safe already, through the pager if there is one."""
    rest = filter(None, parts)
    if not settings.pager:
        for part in rest:
            write_output(part)
    elif first := next(rest, None):
        page(settings.pager, chain([first], rest))


def _in_batches(items: Iterator[_Item]) -> Iterator[list[_Item]]:
    while batch := list(islice(items, _BATCH)):
        yield batch


def _plain_line(row: Row) -> str:
    if isinstance(row, str):
        return safe(row)
    return safe("".join([text for text, _ in row]))


def _coloured_line(row: Row) -> str:
    if isinstance(row, str):
        return safe(row)
    return "".join([paint(text, style) for text, style in row])


def show_progress(done: int, total: int, label: str = "Indexing records") -> None:
    """Draw a progress bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        return
    bar = "#" * (_BAR_WIDTH * done // max(total, 1))
    end = "\n" if done >= total else ""
    with notice_hidden():
        sys.stderr.write(f"\r{label} [{bar:{_BAR_WIDTH}}] {done:,}/{total:,}{end}")
        sys.stderr.flush()
