"""Count records by kind, agent, file and time, with the dead-end rate and the stale share."""

from collections.abc import Mapping
from typing import Any

from agentgit.cli.filters import add_filters, read_query
from agentgit.cli.output import Row, emit, for_a_person, plural, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.service.overview import DEFAULT_SAMPLE, Stats, record_stats

TAKES_PATHS = True
_LONGEST_BAR = 30
_WIDEST_NAME = 40


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [-- PATH...]"
    meaning = f"judge this many records for the stale share; by default, {DEFAULT_SAMPLE}"
    parser.add_argument("--sample", type=count, default=DEFAULT_SAMPLE, metavar="N", help=meaning)
    add_filters(parser)


def run(call: Call) -> None:
    stats = record_stats(call.caller, read_query(call), call.sample)
    if call.json:
        emit(stats.as_json())
    elif for_a_person(call.caller):
        # Imported late: rich is slow to load, and piped output needs none of it.
        from agentgit.cli.screen.stats import draw_stats

        draw_stats(call.caller, stats)
    else:
        show(call.caller, _rows(stats))


def _rows(stats: Stats) -> list[Row]:
    rows: list[Row] = [f"{plural(stats.records, 'record')} in {plural(stats.sessions, 'session')}"]
    if stats.dead_end_rate is not None:
        rows.append(f"Dead-end rate: {stats.dead_end_rate:.0%} of decisions and dead ends")
    if stats.stale_share is not None:
        judged = plural(stats.states.fresh + stats.states.stale, "record")
        rows.append(f"Stale share: {stats.stale_share:.0%} of {judged} judged")
    rows += _chart("Kinds", stats.kinds)
    rows += _chart("Agents", stats.agents)
    rows += _chart("Most explained files", stats.files)
    rows += _chart(f"Activity by {stats.period}", stats.activity)
    return rows


def _chart(title: str, counts: Mapping[Any, int]) -> list[Row]:
    if not counts:
        return []
    width = min(_WIDEST_NAME, max(map(len, counts)))
    most = max(counts.values())
    rows: list[Row] = ["", [(title, "bold")]]
    for name, number in counts.items():
        bar = "#" * max(1, _LONGEST_BAR * number // most)
        rows.append([(f"  {name:{width}} {number:7,} ", ""), (bar, "cyan")])
    return rows
