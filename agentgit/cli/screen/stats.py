"""Figures about the records, with bar charts."""

from collections.abc import Mapping
from typing import Any

from rich.bar import Bar
from rich.padding import Padding
from rich.table import Column, Table

from agentgit.cli.output import plural
from agentgit.cli.screen.canvas import Parts, draw, facts, section, text
from agentgit.service.caller import Caller
from agentgit.service.overview import Stats

_BAR_WIDTH = 24
_SHORTEST_BAR = 1 / (8 * _BAR_WIDTH) * 1.01  # of the longest; an eighth of a cell still shows


def draw_stats(caller: Caller, stats: Stats) -> None:
    draw(caller, _parts(stats))


def _parts(stats: Stats) -> Parts:
    figures = {"Records": text((f"{stats.records:,}", "bold"))}
    figures["Sessions"] = text((f"{stats.sessions:,}", "bold"))
    if stats.dead_end_rate is not None:
        rate = f"{stats.dead_end_rate:.0%}"
        figures["Dead-end rate"] = text((rate, "bold"), " of decisions and dead ends")
    if stats.stale_share is not None:
        judged = plural(stats.states.fresh + stats.states.stale, "record")
        figures["Stale share"] = text((f"{stats.stale_share:.0%}", "bold"), f" of {judged} judged")
    return [
        *facts(figures),
        *_chart("Kinds", {kind.replace("_", " "): n for kind, n in stats.kinds.items()}),
        *_chart("Agents", stats.agents),
        *_chart("Most explained files", stats.files),
        *_chart(f"Activity by {stats.period}", stats.activity),
    ]


def _chart(title: str, counts: Mapping[Any, int]) -> Parts:
    if not counts:
        return []
    most = max(counts.values())
    columns = (Column(overflow="fold"), Column(justify="right"), Column(width=_BAR_WIDTH + 2))
    table = Table.grid(*columns, padding=(0, 2))
    for name, number in counts.items():
        bar = Bar(1, 0, max(number / most, _SHORTEST_BAR), width=_BAR_WIDTH, color="cyan")
        table.add_row(text(name or "no agent"), text(f"{number:,}"), bar)
    return section(title, [Padding(table, (0, 0, 0, 2), expand=False)])
