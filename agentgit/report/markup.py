"""Builds HTML so that text stays text: a `str` is always escaped, and only `Html` is not."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TypeAlias

from agentgit.report.wording import visible

_VOID_ELEMENTS = ("meta", "link", "input", "wbr")


class Html(str):
    """Markup that is safe as it stands."""


Content: TypeAlias = "str | int | Iterable[Content] | None"


def render(content: Content) -> Html:
    if isinstance(content, Html):
        return content
    if isinstance(content, (str, int)):
        return Html(escape(visible(str(content))))
    return Html("".join(map(render, content or ())))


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


def breakable(path: str) -> Content:
    """A path that wraps after its slashes, and not within a name."""
    first, *others = path.split("/")
    return first, [("/", tag("wbr"), name) for name in others]


def time_tag(utc: str, with_clock: bool = False) -> Html | None:
    if not utc:
        return None
    shown = f"{utc[:10]} {utc[11:16]}" if with_clock else utc[:10]
    return tag("time", shown, datetime=utc[:19] + "Z")


def table(
    texts: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[Content]]
) -> Html | None:
    """Takes the headings of its columns: those of text, and then those of numbers.

    A narrow screen shows no row of headings, so each number carries its own.
    """
    kinds = ["" for _ in texts] + ["number" for _ in numbers]
    labels = [None for _ in texts] + [heading.lower() for heading in numbers]
    body = []
    for row in rows:
        cells = zip(kinds, labels, row, strict=True)
        body.append(tag("tr", [tag(f"td.{k}", cell, data_label=name) for k, name, cell in cells]))
    if not body:
        return None
    head = [tag(f"th.{kind}", name) for kind, name in zip(kinds, [*texts, *numbers], strict=True)]
    return tag("div.panel.listing", tag("table", tag("thead", tag("tr", head)), tag("tbody", body)))


def page_title(heading: str, lead: Content) -> Html:
    return tag("div.title", tag("h1", heading), tag("p.lead", lead))


def panel(heading: str, content: Content, classes: str = "") -> Html:
    return tag(f"section.panel.{classes}", tag("h2", heading), content)
