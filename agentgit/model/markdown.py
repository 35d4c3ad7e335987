"""Records' text in a Markdown document, where it must stay text."""

import re

from agentgit.model.record import Record

_CODE_OR_MARKUP = re.compile(r"(?<!`)(`[^`<]+`)(?!`)|([\\`*\[\]<>&|~]|\b_|_\b|^[#+=-]|#$)")


def inline(text: str) -> str:
    """One line with no markup but its plain code spans."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return _CODE_OR_MARKUP.sub(_keep_or_escape, line)


def _keep_or_escape(found: re.Match[str]) -> str:
    code_span, markup = found.groups()
    return code_span or f"\\{markup}"


def cite(record: Record) -> str:
    """A record's id, to follow a statement that comes from it."""
    return f" [{record.short_id}]"


def fenced(text: str) -> list[str]:
    """Any text, verbatim, in a fence that it cannot close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return [f"{fence}text", *text.lstrip("\ufeff").rstrip().splitlines(), fence]


def section(title: str, lines: list[str], otherwise: str = "") -> list[str]:
    """A heading over `lines`, or if there are none, over `otherwise`. With neither, nothing."""
    if not lines and not otherwise:
        return []
    body = lines or [otherwise]
    return ["", f"## {title}", "", *body]
