"""Untrusted text, made fit for the places where an editor shows it."""

import textwrap

from agentgit.model.kinds import KINDS
from agentgit.model.record import Record
from agentgit.system.terminal import safe

_WIDTH = 76


def kind_of(record: Record) -> str:
    """Never the stored text of a kind that is unknown, so it is safe among markup."""
    return record.kind.replace("_", " ") if record.kind in KINDS else "record"


def label(text: str, limit: int = 100) -> str:
    """One short line for a lens, a hint, a title or a notice.

    In some of those, VS Code makes a link of `[text](target)` and an icon of `$(name)`.
    """
    line = safe(" ".join(text.split())).replace("](", "] (").replace("$(", "$ (")
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def paragraphs(text: str, most_lines: int) -> list[str]:
    """Text wrapped for a hover, and cut short."""
    rows: list[str] = []
    for row in text[: 2 * _WIDTH * (most_lines + 1)].splitlines():
        rows += textwrap.wrap(safe(row), _WIDTH)
    return rows if len(rows) <= most_lines else [*rows[:most_lines], "…"]
