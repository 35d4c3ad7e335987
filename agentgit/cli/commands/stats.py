"""Count records by kind, agent, file and time, with the dead-end rate and the stale share."""

from __future__ import annotations

from agentgit.cli.inputs import add_filters, read_filter
from agentgit.cli.output import Row, emit, plural, show, show_progress
from agentgit.cli.parser import Call, Parser, count
from agentgit.recall.stats import DEFAULT_SAMPLE, stats

TAKES_PATHS = True
_BAR = 30


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [-- PATH...]"
    meaning = f"judge this many records for the stale share; by default, {DEFAULT_SAMPLE}"
    parser.add_argument("--sample", type=count, default=DEFAULT_SAMPLE, metavar="N", help=meaning)
    add_filters(parser)


def run(call: Call) -> None:
    figures = stats(call.index, read_filter(call, call.paths or []), call.sample, show_progress)
    if call.json:
        emit(figures)
        return
    rows: list[Row] = [
        f"{plural(figures['records'], 'record')} in {plural(figures['sessions'], 'session')}"
    ]
    if (rate := figures["dead_end_rate"]) is not None:
        rows.append(f"Dead-end rate: {rate:.0%} of decisions and dead ends")
    if (share := figures["stale_share"]) is not None:
        judged = figures["states"]["fresh"] + figures["states"]["stale"]
        rows.append(f"Stale share: {share:.0%} of {plural(judged, 'record')} judged")
    for title, name in (
        ("Kinds", "kinds"),
        ("Agents", "agents"),
        ("Most explained files", "files"),
        (f"Activity by {figures['period']}", "activity"),
    ):
        rows += ["", [(title, "bold")], *_chart(figures[name])] if figures[name] else []
    show(call.caller, rows)


def _chart(counts: dict[str, int]) -> list[Row]:
    width, most = min(40, max(map(len, counts))), max(counts.values())
    return [
        [(f"  {name:{width}} {count:7,} ", ""), ("#" * max(1, _BAR * count // most), "cyan")]
        for name, count in counts.items()
    ]
