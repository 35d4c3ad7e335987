"""HTML built so that text stays text: a `str` is always escaped, and only `Html` is not."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from agentgit.formats.wording import visible

_VOID = ("meta", "link", "input")


class Html(str):
    """Markup that is safe as it stands."""


Content: TypeAlias = "str | int | Iterable[Content] | None"


def render(content: Content) -> Html:
    if isinstance(content, Html):
        return content
    if isinstance(content, str | int):
        return Html(escape(visible(str(content))))
    return Html("".join(map(render, content or ())))


def tag(element: str, /, *children: Content, **attributes: str | float | None) -> Html:
    """`element` may carry classes, as in `div.card.stale`. `data_x` becomes `data-x`."""
    name, *classes = element.split(".")
    pairs = {"class": " ".join(filter(None, classes)) or None} | attributes
    written = "".join(
        f' {key.replace("_", "-")}="{render(str(value))}"'
        for key, value in pairs.items()
        if value is not None
    )
    return Html(f"<{name}{written}>" + ("" if name in _VOID else f"{render(children)}</{name}>"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
