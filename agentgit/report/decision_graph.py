"""Draws the page of decisions: each thread of linked records, earlier on the left."""

import textwrap
from typing import NamedTuple

from agentgit.model.ids import RecordId
from agentgit.model.record import Record
from agentgit.report import cards
from agentgit.report.addresses import record_address
from agentgit.report.graph_layout import AFTER, Edge, find_threads, lay_out
from agentgit.report.markup import Content, Html, page_title, panel, tag
from agentgit.report.wording import counted, label
from agentgit.service.report import UNMERGED_SUCCESSOR, Report

_NODE_WIDTH = 236
_NODE_HEIGHT = 88
_COLUMN_WIDTH = 330
_ROW_HEIGHT = 108
_MARGIN = 4
_LETTERS_IN_LINE = 29
_MAX_NODES = 2000
_MAX_UNLINKED = 200
_EDGE_LABELS = {  # read from the earlier record to the later
    "supersedes": "superseded by",
    "depends_on": "supports",
    "answers": "answered by",
    "contradicts": "contradicted by",
    UNMERGED_SUCCESSOR: "if merged",
    AFTER: "then",
}


class _Corner(NamedTuple):
    """The top left of a node, in pixels."""

    x: int
    y: int


def graph_page(report: Report) -> Content:
    threads = find_threads(report)
    drawings = []
    room = _MAX_NODES
    for thread in threads:
        if room <= 0:
            break
        newest = thread.records[-room:]
        room -= len(newest)
        drawings.append(_drawing(report, newest, thread.edges))
    linked = {record.id for thread in threads for record in thread.records}
    lead = (
        f"{counted(len(threads), 'thread')} of linked records, earlier on the left. "
        "A dashed line leads from a dead end to the decision that its session made next."
    )
    if not threads:
        lead = "No record is linked to another yet."
    if len(linked) > _MAX_NODES:
        lead += f" The newest {_MAX_NODES:,} of {len(linked):,} records are drawn."
    return [page_title("Decisions", lead), drawings, _unlinked_decisions(report, linked)]


def _unlinked_decisions(report: Report, linked: set[RecordId]) -> Content:
    unlinked = [record for record in report.of_kind("decision") if record.id not in linked]
    if not unlinked:
        return None
    items = [cards.list_item(report, record) for record in reversed(unlinked[-_MAX_UNLINKED:])]
    heading = "Decisions that stand alone"
    if len(items) < len(unlinked):
        heading += f" (the newest {len(items):,} of {len(unlinked):,})"
    return panel(heading, tag("ul.briefs", items))


def _drawing(report: Report, records: list[Record], edges: list[Edge]) -> Html:
    corners = {}
    for record_id, cell in lay_out(records, edges).items():
        x = _MARGIN + cell.column * _COLUMN_WIDTH
        corners[record_id] = _Corner(x, _MARGIN + cell.row * _ROW_HEIGHT)
    arrows = []
    for edge in edges:
        if edge.earlier in corners and edge.later in corners:
            arrows.append(_arrow(edge.relation, corners[edge.earlier], corners[edge.later]))
    nodes = [_node(report, record, corners[record.id]) for record in records]
    width = max(corner.x for corner in corners.values()) + _NODE_WIDTH + _MARGIN
    height = max(corner.y for corner in corners.values()) + _NODE_HEIGHT + _MARGIN
    return tag("div.thread", tag("svg", arrows, nodes, width=width, height=height))


def _node(report: Report, record: Record, corner: _Corner) -> Html:
    status = cards.status_word(report, record)
    texts = [
        tag("text.kind", label(record.kind[:16]), x=12, y=20),
        tag(f"text.state.{status}", status, x=_NODE_WIDTH - 12, y=20, text_anchor="end"),
    ]
    lines = textwrap.wrap(record.summary[:300], _LETTERS_IN_LINE, max_lines=3, placeholder="…")
    for number, line in enumerate(lines):
        texts.append(tag("text", line, x=12, y=40 + 17 * number))
    box = {"x": corner.x, "y": corner.y, "width": _NODE_WIDTH, "height": _NODE_HEIGHT}
    return tag(
        f"a.node.stop.{cards.kind_class(record)}",
        tag("title", record.summary[:500]),
        tag(f"rect.is-{status}", **box, rx=8),
        tag("svg", texts, **box),
        href=record_address(report, record),
    )


def _arrow(relation: str, earlier: _Corner, later: _Corner) -> Html:
    """It runs level, and then curves to the later node's row in the gap before that node."""
    start_x = earlier.x + _NODE_WIDTH
    start_y = earlier.y + _NODE_HEIGHT // 2
    end_x = later.x
    end_y = later.y + _NODE_HEIGHT // 2
    gap_x = end_x - (_COLUMN_WIDTH - _NODE_WIDTH)
    middle_x = (gap_x + end_x) // 2
    middle_y = (start_y + end_y) // 2
    curve = f"C{middle_x} {start_y} {middle_x} {end_y} {end_x - 7} {end_y}"
    head = f"{end_x},{end_y} {end_x - 8},{end_y - 4} {end_x - 8},{end_y + 4}"
    return tag(
        f"g.edge.{relation}",
        tag("path", d=f"M{start_x} {start_y}H{gap_x}{curve}"),
        tag("polygon", points=head),
        tag("text", _EDGE_LABELS[relation], x=middle_x, y=middle_y - 7, text_anchor="middle"),
    )
