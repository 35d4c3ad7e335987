"""Builds HTML so that text stays text: a `str` is always escaped, and only `Html` is not."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias

from agentgit.report.wording import visible

_VOID_ELEMENTS = ("meta", "link", "input")


class Html(str):
    """Markup that is safe as it stands."""


Content: TypeAlias = "str | int | Iterable[Content] | None"


def render(content: Content) -> Html:
    if isinstance(content, Html):
        return content
    if isinstance(content, str | int):
        return Html(escape(visible(str(content))))
    return Html("".join(render(part) for part in content or ()))


def tag(element: str, /, *children: Content, **attributes: str | float | None) -> Html:
    """`element` may carry classes, as in `div.card.stale`. `data_x` becomes `data-x`."""
    name, *classes = element.split(".")
    opening = name
    if any(classes):
        attributes = {"class": " ".join(filter(None, classes)), **attributes}
    for key, value in attributes.items():
        if value is not None:
            opening += f' {key.replace("_", "-")}="{render(str(value))}"'
    if name in _VOID_ELEMENTS:
        return Html(f"<{opening}>")
    return Html(f"<{opening}>{render(children)}</{name}>")


def page_title(heading: str, lead: Content) -> Html:
    return tag("div.title", tag("h1", heading), tag("p.lead", lead))


def panel(heading: str, content: Content, classes: str = "") -> Html:
    return tag(f"section.panel.{classes}", tag("h2", heading), content)
