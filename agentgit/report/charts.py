"""Charts, as SVG with the same numbers beside them in text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from agentgit.formats.report_data import PEOPLE, Report
from agentgit.formats.wording import label, shortened
from agentgit.report.markup import Content, Html, counted, tag
from agentgit.tracking.placement import FRESH, STALE, UNMEASURED

_MOST_ROWS = 8
_COLUMNS = 60
_STATES = (FRESH, STALE, UNMEASURED)

Part = tuple[str, str, int]  # a name, the class that colours it, and an amount


def bar(parts: Sequence[Part], classes: str = "") -> Html:
    total, done, pieces = sum(amount for _, _, amount in parts), 0, []
    for name, colour, amount in parts:
        if amount:
            box = {"x": f"{done / total:.2%}", "width": f"{amount / total:.2%}", "height": "100%"}
            pieces.append(tag(f"rect.{colour}", tag("title", f"{name}: {amount:,}"), **box))
            done += amount
    told = ", ".join(f"{name} {amount:,}" for name, _, amount in parts if amount)
    return tag(f"svg.bar.{classes}", pieces, role="img", aria_label=told or "none")


def legend(parts: Sequence[Part]) -> Html:
    total = sum(amount for _, _, amount in parts)
    return tag(
        "ul.legend",
        (
            tag("li", tag(f"i.{colour}"), name, " ", tag("b", f"{n:,}"), f" {n / total:.0%}")
            for name, colour, n in parts
            if n
        ),
    )


def writer_parts(report: Report, writers: Counter[str]) -> list[Part]:
    agents = [(name, n) for name, n in writers.most_common() if name != PEOPLE]
    parts = [(shortened(name, 40), report.colour(name), n) for name, n in agents[:_MOST_ROWS]]
    parts.append(("other agents", "a5", sum(n for _, n in agents[_MOST_ROWS:])))
    return [*parts, ("people", "people", writers[PEOPLE])]


def agent_share(writers: Counter[str]) -> str:
    return f"{1 - writers[PEOPLE] / writers.total():.0%}" if writers.total() else "0%"


def _breakdown(whole: list[Part], rows: Iterable[tuple[str, list[Part], str]]) -> Content:
    cells = (
        tag("tr", tag("th", name, scope="row"), tag("td", bar(parts)), tag("td.number", figure))
        for name, parts, figure in rows
    )
    return [bar(whole, "whole"), legend(whole), tag("table.breakdown", cells)]


def authorship(report: Report) -> Content:
    if not report.files:
        return tag("p.empty", "No file is committed yet.")
    folders: dict[str, Counter[str]] = {}
    for path, file in report.files.items():
        folder = "".join(f"{name}/" for name in path.split("/")[:-1][:2]) or "./"
        folders.setdefault(folder, Counter()).update(file.writers)
    largest = sorted(folders.items(), key=lambda pair: -pair[1].total())[:_MOST_ROWS]
    rows = ((name, writer_parts(report, n), f"{agent_share(n)} by agents") for name, n in largest)
    return _breakdown(writer_parts(report, report.writers), rows)


def staleness(report: Report) -> Content:
    if not report.standing:
        return tag("p.empty", "No reason is anchored to code yet.")
    kinds: dict[str, Counter[str]] = {}
    for record in report.standing:
        kinds.setdefault(record.kind, Counter())[report.states[record.id].state] += 1

    def parts(counts: Counter[str]) -> list[Part]:
        return [(state, state, counts[state]) for state in _STATES]

    commonest = sorted(kinds.items(), key=lambda pair: -pair[1].total())[:_MOST_ROWS]
    rows = ((label(k), parts(n), f"{n[STALE]:,} of {n.total():,} stale") for k, n in commonest)
    return _breakdown(parts(sum(kinds.values(), Counter())), rows)


def activity(report: Report) -> Content:
    """Records over time, in columns of as many days as it takes."""
    days: Counter[date] = Counter()
    for text, count in Counter(r.time[:10] for r in report.records.values()).items():
        try:
            days[date.fromisoformat(text)] += count
        except ValueError:  # a stranger's 31st of February
            continue
    if not days:
        return tag("p.empty", "There is no record yet.")
    first, last = min(days), max(days)
    step = (last - first).days // _COLUMNS + 1
    columns: Counter[int] = Counter()
    for day, count in days.items():
        columns[(day - first).days // step] += count
    tallest, slots = max(columns.values()), max(columns) + 1
    width = min(0.8 / slots, 0.04)
    pieces = (
        tag(
            "rect.a1",
            tag("title", f"{first + timedelta(n * step)}: {counted(count, 'record')}"),
            x=f"{n / max(1, slots - 1) * (1 - width):.2%}",
            y=f"{1 - count / tallest:.2%}",
            width=f"{width:.2%}",
            height=f"{count / tallest:.2%}",
        )
        for n, count in sorted(columns.items())
    )
    scale = f"At most {counted(tallest, 'record')} in {counted(step, 'day')}"
    return [
        tag("svg.columns", pieces, role="img", aria_label=f"From {first} to {last}. {scale}"),
        tag("div.axis", (tag("span", words) for words in (str(first), scale, str(last)))),
    ]
