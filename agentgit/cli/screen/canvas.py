"""The parts that every view is made of, and putting them on the screen.

Text reaches rich only as `Text` that `safe` has escaped, so a record can hold no markup.
"""

import io
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from agentgit.cli.output import Piece, display, safe
from agentgit.service.caller import Caller
from agentgit.service.terminal import terminal_settings

Parts: TypeAlias = list[RenderableType]

_NARROWEST_COLUMN = 20
_WIDEST_PROSE = 110
_LIST_MARK = re.compile(r" {0,16}(?:(?:[-*+]|\d{1,3}[.)]) +)?")
_MARKDOWN_HEADING = re.compile(r"#{1,6} ")


class Hanging:
    """Text that wraps to the right of its label."""

    def __init__(self, label: Text | str, body: Text) -> None:
        self._label = Text(label) if isinstance(label, str) else label
        self._body = body

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        label = self._label
        width = max(options.max_width - label.cell_len, _NARROWEST_COLUMN)
        for line in self._body.wrap(console, width, overflow="fold"):
            line.rstrip()
            yield Text.assemble(label, line)
            label = Text(" " * label.cell_len)


def text(*pieces: Piece | str) -> Text:
    """One line, from pieces that anyone may have written."""
    styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    return Text.assemble(*((safe(words), style) for words, style in styled))


def section(title: str, parts: Parts) -> Parts:
    """A title over `parts`; nothing if there are none."""
    return [Text(), text((title, "bold underline")), *parts] if parts else []


def facts(values: Mapping[str, Text], indent: int = 0) -> Parts:
    """Names on the left and values on the right, without those that are empty."""
    names = {name: safe(name) for name, value in values.items() if value}
    width = max(map(len, names.values()), default=0) + 2
    return [
        Hanging(Text(" " * indent + shown.ljust(width), "dim"), values[name])
        for name, shown in names.items()
    ]


def prose(body: str, indent: int = 0) -> Parts:
    """Several lines, wrapped under their list marks. Markdown stays visible, with bold headings."""
    parts: Parts = []
    for line in body.lstrip("\ufeff").rstrip().split("\n") if body.strip() else ():
        line = line.removesuffix("\r").expandtabs(4)
        mark = _LIST_MARK.match(line)
        start = mark.end() if mark else 0
        style = "bold" if _MARKDOWN_HEADING.match(line) else ""
        parts.append(Hanging(" " * indent + line[:start], text((line[start:], style))))
    return parts


def screen_width() -> int:
    return shutil.get_terminal_size().columns


def rendered(parts: Iterable[RenderableType], coloured: bool) -> str:
    drawn = io.StringIO()
    console = Console(
        file=drawn,
        width=min(screen_width(), _WIDEST_PROSE),
        height=25,  # with both given, rich asks no terminal
        force_terminal=coloured,
        color_system="standard" if coloured else None,
        no_color=False,  # git's setting has decided
    )
    for part in parts:
        console.print(part)
    return drawn.getvalue()


def draw(caller: Caller, parts: Parts, paged: bool = True) -> None:
    """Show `parts`, in colour and through a pager where git would use them."""
    settings = terminal_settings(caller, paged)
    display(settings, [rendered(parts, settings.uses_colour(sys.stdout))])
