"""The decision graph: each thread of linked records, earlier on the left."""

from __future__ import annotations

import textwrap
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from agentgit.formats.report_data import Report
from agentgit.formats.wording import label
from agentgit.model.record import Record
from agentgit.report import cards
from agentgit.report.markup import Content, Html, counted, tag

_WIDTH, _HEIGHT, _ACROSS, _DOWN, _EDGE = 236, 88, 330, 108, 4
_LETTERS_IN_ROW = 29
_MOST_NODES, _MOST_UNLINKED = 2000, 200
_WORDS = {  # read from the earlier record to the later
    "supersedes": "superseded by",
    "depends_on": "supports",
    "answers": "answered by",
    "contradicts": "contradicted by",
    "after": "then",
}


class Edge(NamedTuple):
    earlier: str
    later: str
    how: str


def edges(report: Report) -> list[Edge]:
    """The stated links, and one from each dead end to the decision that its session made next."""
    found = {
        (key, later): how
        for key in report.records
        for later, how in report.later.get(key, ())
        if later in report.records and later != key and how in _WORDS
    }
    for session in report.sessions.values():
        tried: list[Record] = []
        for record in session.records:
            if record.kind == "dead_end":
                tried.append(record)
            elif record.kind == "decision":
                for dead_end in tried:
                    found.setdefault((dead_end.id, record.id), "after")
                tried = []
    return [Edge(*ends, how) for ends, how in found.items()]


def threads(report: Report) -> list[tuple[list[Record], list[Edge]]]:
    """The connected parts of the graph, the most recently active first."""
    leader: dict[str, str] = {}

    def root(key: str) -> str:
        while leader.setdefault(key, key) != key:
            leader[key] = leader[leader[key]]
            key = leader[key]
        return key

    links = edges(report)
    for edge in links:
        leader[root(edge.earlier)] = root(edge.later)
    parts: dict[str, tuple[list[Record], list[Edge]]] = {}
    for record in reversed(report.records.values()):
        if record.id in leader:
            parts.setdefault(root(record.id), ([], []))[0].append(record)
    for edge in links:
        parts[root(edge.later)][1].append(edge)
    return [(records[::-1], joined) for records, joined in parts.values()]


def _positions(records: list[Record], links: list[Edge]) -> dict[str, tuple[int, int]]:
    """Each record one column past all that it follows, and level with the first where it fits."""
    before: dict[str, list[str]] = {record.id: [] for record in records}
    for edge in links:
        if edge.earlier in before and edge.later in before:
            before[edge.later].append(edge.earlier)
    try:
        order = list(TopologicalSorter(before).static_order())
    except CycleError:  # debriefs may supersede each other
        order = list(before)
    cells: dict[str, tuple[int, int]] = {}
    free: Counter[int] = Counter()
    for node in order:
        placed = [cells[key] for key in before[node] if key in cells]
        column = 1 + max((column for column, _ in placed), default=-1)
        row = max(free[column], min((row for _, row in placed), default=0))
        # An edge that skips columns keeps its row clear in them.
        for start, level in placed:
            for passed in range(start + 1, min(column, start + 10)):
                row = max(row, free[passed]) if level >= free[passed] else row
                free[passed] = max(free[passed], level + 1)
        cells[node], free[column] = (column, row), row + 1
    return {key: (_EDGE + c * _ACROSS, _EDGE + r * _DOWN) for key, (c, r) in cells.items()}


def _node(report: Report, record: Record, x: int, y: int) -> Html:
    status = cards.status(report, record)
    rows = textwrap.wrap(record.summary[:300], _LETTERS_IN_ROW, max_lines=3, placeholder="…")
    box = tag(
        "svg",
        tag("text.kind", label(record.kind[:16]), x=12, y=20),
        tag(f"text.state.{status}", status, x=_WIDTH - 12, y=20, text_anchor="end"),
        (tag("text", row, x=12, y=40 + 17 * n) for n, row in enumerate(rows)),
        x=x,
        y=y,
        width=_WIDTH,
        height=_HEIGHT,
    )
    return tag(
        f"a.node.stop.{cards.kind_class(record)}",
        tag("title", record.summary[:500]),
        tag(f"rect.is-{status}", x=x, y=y, width=_WIDTH, height=_HEIGHT, rx=8),
        box,
        href=report.address(record),
    )


def _arrow(edge: Edge, at: dict[str, tuple[int, int]]) -> Html:
    (x1, y1), (x2, y2) = at[edge.earlier], at[edge.later]
    x1, y1, y2 = x1 + _WIDTH, y1 + _HEIGHT // 2, y2 + _HEIGHT // 2
    turn = x2 - (_ACROSS - _WIDTH)
    bend = (turn + x2) // 2
    curve = f"M{x1} {y1}H{turn}C{bend} {y1} {bend} {y2} {x2 - 7} {y2}"
    return tag(
        f"g.edge.{edge.how}",
        tag("path", d=curve),
        tag("polygon", points=f"{x2},{y2} {x2 - 8},{y2 - 4} {x2 - 8},{y2 + 4}"),
        tag("text", _WORDS[edge.how], x=bend, y=(y1 + y2) // 2 - 7, text_anchor="middle"),
    )


def graph_page(report: Report) -> Content:
    drawings, room, found = [], _MOST_NODES, threads(report)
    for records, links in found:
        if room <= 0:
            break
        at = _positions(shown := records[-room:], links)
        room -= len(shown)
        drawing = tag(
            "svg",
            (_arrow(edge, at) for edge in links if edge.earlier in at and edge.later in at),
            (_node(report, record, *at[record.id]) for record in shown),
            width=max(x for x, _ in at.values()) + _WIDTH + _EDGE,
            height=max(y for _, y in at.values()) + _HEIGHT + _EDGE,
        )
        drawings.append(tag("div.thread", drawing))
    linked = {record.id for records, _ in found for record in records}
    alone = [r for r in report.records.values() if r.kind == "decision" and r.id not in linked]
    lead = f"{counted(len(found), 'thread')} of linked records, earlier on the left. "
    lead += "A dashed line leads from a dead end to the decision that its session made next."
    if len(linked) > _MOST_NODES:
        lead += f" The newest {_MOST_NODES:,} of {len(linked):,} records are drawn."
    newest = [cards.brief(report, record) for record in alone[: -_MOST_UNLINKED - 1 : -1]]
    heading = "Decisions that stand alone"
    if len(newest) < len(alone):
        heading += f" (the newest {len(newest):,} of {len(alone):,})"
    return [
        tag("div.title", tag("h1", "Decisions"), tag("p.lead", lead)),
        drawings,
        tag("section.panel", tag("h2", heading), tag("ul.briefs", newest)) if alone else None,
    ]
