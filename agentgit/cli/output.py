"""What commands print with: plain lines, JSON, styled rows and a progress bar."""

import json
import sys
from collections.abc import Iterable
from typing import TypeAlias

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

_BAR_WIDTH = 30


def say(*lines: str) -> None:
    """Print plain lines."""
    write_output("".join(f"{safe(line)}\n" for line in lines))


def emit(*values: object) -> None:
    """Print JSON, one value a line. It is ASCII, so it carries no escape to a terminal."""
    write_output("".join(f"{json.dumps(value)}\n" for value in values))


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


def rows_as_text(rows: Iterable[Row], coloured: bool) -> str:
    as_line = _coloured_line if coloured else _plain_line
    return "".join([f"{as_line(row)}\n" for row in rows])


def display(settings: TerminalSettings, text: str) -> None:
    """Print text that is safe already, through the pager if there is one."""
    if settings.pager and text:
        page(settings.pager, text)
    else:
        write_output(text)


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
