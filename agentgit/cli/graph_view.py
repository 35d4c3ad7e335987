"""Draws the nodes of the planning graph."""

from agentgit.cli.node_line import STATUS_STYLES, node_line
from agentgit.cli.output import Row, plural
from agentgit.cli.record_line import byline
from agentgit.cli.record_view import labelled, paragraph
from agentgit.service.graph import FieldConflict, Neighbour, Node, NodeDetails, Walk

_MAX_FILES = 30
_MAX_MERMAID_TITLE = 60


def list_rows(nodes: list[Node]) -> list[Row]:
    label_width = min(max((len(node.label) for node in nodes), default=0), 32)
    type_width = max((len(node.type) for node in nodes), default=0)
    status_width = max((len(node.status) for node in nodes), default=0)
    return [
        [
            (f"{node.label:{label_width}} ", "yellow"),
            (f"{node.type:{type_width}} ", ""),
            (f"{node.status:{status_width}} ", STATUS_STYLES.get(node.status, "dim")),
            (node.title, ""),
            (f"  ({node.owner})" if node.owner else "", "dim"),
            (" [in conflict]" if node.conflicts else "", "red"),
        ]
        for node in nodes
    ]


def details_rows(details: NodeDetails) -> list[Row]:
    node, neighbours, code = details
    facts = {"Status": node.status, "Owner": node.owner, "Ticket": node.ticket}
    facts |= {"Id": node.id, "Updated": node.updated[:10]}
    rows: list[Row] = [[(f"{node.type} ", "bold cyan"), (node.label, "yellow")]]
    rows += [f"{name + ':':8} {value}" for name, value in facts.items() if value]
    rows += ["", [(f"    {node.title}", "bold")]]
    if node.body:
        rows += ["", *paragraph(node.body)]
    for conflict in node.conflicts:
        rows += _conflict_rows(conflict)

    width = max((len(each.edge.type) for each in neighbours), default=0)
    by_edge = sorted(neighbours, key=lambda each: each.edge.type)
    rows += _section("Edges", [_step_line(each, "  ", width) for each in by_edge])
    files: list[Row] = [f"  {path}" for path in code.files[:_MAX_FILES]]
    if len(code.files) > _MAX_FILES:
        files.append(f"  and {plural(len(code.files) - _MAX_FILES, 'more file')}: see --json")
    rows += _section("Code", files)
    return rows + _section("Stale reasons", [labelled(status, "  ") for status in code.stale])


def _section(title: str, rows: list[Row]) -> list[Row]:
    return ["", [(title, "bold")], *rows] if rows else []


def _conflict_rows(conflict: FieldConflict) -> list[Row]:
    heading = f"Conflict: its {conflict.field} was set twice at once; set it again to pick one"
    rows: list[Row] = ["", [(heading, "bold red")]]
    for value, record in conflict.versions:
        rows.append([(f"  {record.short_id} {record.time[:10]} {byline(record)}", "dim")])
        rows += paragraph(value or "(empty)")
    return rows


def _step_line(step: Neighbour, indent: str, width: int = 0) -> Row:
    edge = step.edge
    notes = [f"from {edge.valid_from}"] if edge.valid_from else []
    notes += [f"until {edge.valid_until}"] if edge.valid_until else []
    notes += [edge.note] if edge.note else []
    line = node_line(step.node, f"{indent}{edge.type:{width}}  ")
    return [*line, (f"  [{', '.join(notes)}]" if notes else "", "dim")]


def tree_rows(walk: Walk) -> list[Row]:
    """Return each node once, under the one that it was reached from."""
    below: dict[str, list[Neighbour]] = {}
    for step in walk.steps:
        below.setdefault(step.edge.source, []).append(step)
    labels = {node.id: node.label for node in walk.nodes}
    also: dict[str, list[str]] = {}
    for edge in walk.other_edges:
        also.setdefault(edge.source, []).append(f"{edge.type}  {labels[edge.target]}")

    rows: list[Row] = [node_line(walk.root)]
    pending = [(1, step) for step in reversed(below.get(walk.root.id, ()))]
    while pending:
        depth, step = pending.pop()
        rows.append(_step_line(step, "  " * depth))
        rows += [[("  " * (depth + 1) + text, "dim")] for text in also.get(step.node.id, ())]
        pending += [(depth + 1, each) for each in reversed(below.get(step.node.id, ()))]
    return rows + [[(f"  {text}", "dim")] for text in also.get(walk.root.id, ())]


def mermaid_lines(walk: Walk) -> list[str]:
    keys = {node.id: f"n{number}" for number, node in enumerate(walk.nodes)}
    lines = ["graph LR"]
    for node in walk.nodes:
        heading = _mermaid_text(f"{node.type} {node.label}")
        title = _mermaid_text(node.title[:_MAX_MERMAID_TITLE])
        lines.append(f'    {keys[node.id]}["{heading}<br/>{title}"]')
    for edge in walk.edges:
        name = _mermaid_text(edge.type)
        lines.append(f'    {keys[edge.source]} -->|"{name}"| {keys[edge.target]}')
    return lines


def _mermaid_text(text: str) -> str:
    """Anything that Mermaid could read as markup becomes one of its entity codes."""
    return "".join(c if c.isalnum() or c in " _-.,/?!" else f"#{ord(c)};" for c in text)
