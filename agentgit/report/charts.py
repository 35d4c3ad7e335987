"""Draws charts as SVG, with the same numbers beside them in text."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from agentgit.report.addresses import folder_address
from agentgit.report.markup import Content, Html, breakable, tag
from agentgit.report.wording import counted, label, shortened
from agentgit.service.report import FRESH, PEOPLE, STALE, UNMEASURED, Report, ReportFolder

_MAX_ROWS = 8
_MAX_COLUMNS = 60
_NOTABLE_PART = 0.01  # of all agents' lines: a folder with fewer is not in the overview
_COLOURS = 5  # the last is shared by all the other agents


class Segment(NamedTuple):
    """One part of a stacked bar."""

    name: str
    colour: str  # a class in the style sheet
    amount: int


def bar(segments: Sequence[Segment], classes: str = "") -> Html:
    total = sum(segment.amount for segment in segments)
    drawn = 0
    rectangles = []
    descriptions = []
    for name, colour, amount in segments:
        if amount:
            box = {"x": f"{drawn / total:.2%}", "width": f"{amount / total:.2%}", "height": "100%"}
            rectangles.append(tag(f"rect.{colour}", tag("title", f"{name}: {amount:,}"), **box))
            descriptions.append(f"{name} {amount:,}")
            drawn += amount
    description = ", ".join(descriptions) or "none"
    return tag(f"svg.bar.{classes}", rectangles, role="img", aria_label=description)


def legend(segments: Sequence[Segment]) -> Html:
    total = sum(segment.amount for segment in segments)
    items = []
    for name, colour, amount in segments:
        if amount:
            figures = [tag("b", f"{amount:,}"), f" {percent(amount, total)}"]
            items.append(tag("li", tag(f"i.{colour}"), name, " ", figures))
    return tag("ul.legend", items)


def writer_colour(report: Report, writer: str) -> str:
    """Returns the class that colours a writer's lines."""
    if writer == PEOPLE:
        return "people"
    return f"a{min(report.agent_ranks.get(writer, _COLOURS), _COLOURS)}"


def writer_segments(report: Report, writers: Counter[str]) -> list[Segment]:
    agents = [name for name, _ in writers.most_common() if name != PEOPLE]
    segments = []
    for name in agents[:_MAX_ROWS]:
        segments.append(Segment(shortened(name, 40), writer_colour(report, name), writers[name]))
    others = sum(writers[name] for name in agents[_MAX_ROWS:])
    segments.append(Segment("other agents", f"a{_COLOURS}", others))
    segments.append(Segment("people", "people", writers[PEOPLE]))
    return segments


def percent(part: int, whole: int) -> str:
    """Never rounds some to none, or most to all."""
    rounded = f"{part / whole:.0%}" if whole else "0%"
    if 0 < part < whole:
        return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded)
    return rounded


def agent_share(writers: Counter[str]) -> str:
    return percent(writers.total() - writers[PEOPLE], writers.total())


def ranked_folders(report: Report) -> list[ReportFolder]:
    """The whole folders that have a page, with the largest share by agents first."""
    shown = [
        f for f in report.folders.values() if f.is_shown and f.is_whole and not f.only_leads_on
    ]
    return sorted(shown, key=lambda f: (-f.agent_lines / f.writers.total(), -f.agent_lines))


def authorship(report: Report) -> Content:
    """Draws who wrote the lines: in all, and in the folders that agents wrote most of."""
    if not report.files:
        return tag("p.empty", "No file is committed yet.")
    folders = ranked_folders(report)
    least = _NOTABLE_PART * (report.writers.total() - report.writers[PEOPLE])
    rows = []
    for folder in [each for each in folders if each.agent_lines > least][:_MAX_ROWS]:
        link = tag("a.path", breakable(folder.path), "/", href=folder_address(folder.path))
        figure = f"{agent_share(folder.writers)} of {counted(folder.writers.total(), 'line')}"
        rows.append(_row(link, writer_segments(report, folder.writers), figure))
    return [
        _breakdown(writer_segments(report, report.writers), rows),
        tag(
            "p.aside", "A line counts as a person's unless an agent's session is on record for it."
        ),
        tag("a.more", "See all folders", href="files.html#folders") if folders else None,
    ]


def staleness(report: Report) -> Content:
    """Draws how many reasons are fresh, stale and unmeasured: in all, and of each kind."""
    if not report.reasons:
        return tag("p.empty", "No reason is anchored to code yet.")
    by_kind: dict[str, Counter[str]] = {}
    for record_id, freshness in report.reasons.items():
        by_kind.setdefault(report.records[record_id].kind, Counter())[freshness.state] += 1
    rows = []
    for kind, states in _largest(by_kind).items():
        figure = f"{states[STALE]:,} of {states.total():,} stale"
        rows.append(_row(label(kind), _state_segments(states), figure))
    return _breakdown(_state_segments(sum(by_kind.values(), Counter())), rows)


def activity(report: Report) -> Content:
    """Draws records over time, in columns of as many days as it takes."""
    days = _records_by_day(report)
    if not days:
        return tag("p.empty", "There is no record yet.")
    first, last = min(days), max(days)
    days_in_column = (last - first).days // _MAX_COLUMNS + 1
    columns: Counter[int] = Counter()
    for day, count in days.items():
        columns[(day - first).days // days_in_column] += count
    tallest = max(columns.values())
    last_column = max(columns)
    width = min(0.8 / (last_column + 1), 0.04)
    rectangles = []
    for column, count in sorted(columns.items()):
        start = first + timedelta(column * days_in_column)
        rectangle = tag(
            "rect.a1",
            tag("title", f"{start}: {counted(count, 'record')}"),
            x=f"{column / max(1, last_column) * (1 - width):.2%}",
            y=f"{1 - count / tallest:.2%}",
            width=f"{width:.2%}",
            height=f"{count / tallest:.2%}",
        )
        rectangles.append(rectangle)
    scale = f"At most {counted(tallest, 'record')} in {counted(days_in_column, 'day')}"
    return [
        tag("svg.columns", rectangles, role="img", aria_label=f"From {first} to {last}. {scale}"),
        tag("div.axis", tag("span", str(first)), tag("span", scale), tag("span", str(last))),
    ]


def _records_by_day(report: Report) -> Counter[date]:
    days: Counter[date] = Counter()
    for record in report.records.values():
        try:
            days[date.fromisoformat(record.time[:10])] += 1
        except ValueError:  # a record from elsewhere may say the 31st of February
            continue
    return days


def _largest(groups: dict[str, Counter[str]]) -> dict[str, Counter[str]]:
    names = sorted(groups, key=lambda name: -groups[name].total())
    return {name: groups[name] for name in names[:_MAX_ROWS]}


def _state_segments(states: Counter[str]) -> list[Segment]:
    return [Segment(state, state, states[state]) for state in (FRESH, STALE, UNMEASURED)]


def _row(name: Content, segments: list[Segment], figure: str) -> Html:
    heading = tag("th", name, scope="row")
    return tag("tr", heading, tag("td", bar(segments)), tag("td.number", figure))


def _breakdown(whole: list[Segment], rows: list[Html]) -> Content:
    return [bar(whole, "whole"), legend(whole), tag("table.breakdown", rows)]
