"""Records' text in a Markdown document, where it must stay text."""

from __future__ import annotations

import re

from agentgit.model.record import Record

_CODE_OR_MARKUP = re.compile(r"(?<!`)(`[^`<]+`)(?!`)|([\\`*\[\]<>&|~]|\b_|_\b|^[#+=-]|#$)")


def inline(text: str) -> str:
    """One line with no markup but its plain code spans."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[2]}", line)


def cite(record: Record) -> str:
    return f" [{record.short_id}]"


def fenced(text: str) -> list[str]:
    """Any text, verbatim, in a fence that it cannot close."""
    fence = "`" * (1 + max([2, *map(len, re.findall("`+", text))]))
    return [f"{fence}text", *text.lstrip("\ufeff").rstrip().splitlines(), fence]


def section(title: str, lines: list[str], otherwise: str = "") -> list[str]:
    """Nothing, if there are no lines and nothing to say of that."""
    return ["", f"## {title}", "", *(lines or [otherwise])] if lines or otherwise else []
