"""Draws the planning graph: the list of its nodes, and a page for each."""

from agentgit.report import cards
from agentgit.report.addresses import record_address
from agentgit.report.markup import Content, Html, page_title, panel, table, tag, time_tag
from agentgit.report.wording import counted, label, shortened
from agentgit.service.report import Neighbour, Node, Report, ReportNode

_FIRST_TYPES = ("epic", "feature", "task")


def plan_page(report: Report) -> Content:
    by_type: dict[str, list[ReportNode]] = {name: [] for name in _FIRST_TYPES}
    for entry in reversed(report.nodes.values()):
        by_type.setdefault(entry.node.type, []).append(entry)
    sections = []
    for node_type, entries in by_type.items():
        rows = [_row(report, entry) for entry in entries]
        if listing := table(("Title", "Status", "Owner"), ("Links", "Files", "Stale"), rows):
            heading = tag("h2", f"{label(shortened(node_type, 40))} ({len(rows):,})")
            sections.append(tag("section", heading, listing))
    lead = f"{counted(len(report.nodes), 'node')} of the planning graph, by type, newest first."
    if not report.nodes:
        lead = "There is no task, feature or decision here yet."
    return [page_title("Plan", lead), sections]


def node_page(report: Report, entry: ReportNode) -> Content:
    node = entry.node
    owner = f"owned by {node.owner}" if node.owner else ""
    facts = [label(node.type), node.label, _status(node), owner]
    lead = [" · ".join(shortened(fact, 100) for fact in facts if fact), " · "]
    return [
        page_title(node.title or node.label, [lead, "updated ", time_tag(node.updated)]),
        tag(
            "div.panels",
            panel("Description", _description(report, entry), "wide"),
            panel("Neighbours", _neighbours(report, entry.neighbours), "neighbours"),
            panel("Code", _code(report, entry), "node-code"),
        ),
    ]


def _status(node: Node) -> str:
    return shortened(node.status, 40).replace("_", " ")


def _row(report: Report, entry: ReportNode) -> list[Content]:
    node = entry.node
    counts = (len(entry.neighbours), len(entry.code.files), len(entry.code.stale))
    return [
        (cards.node_link(report, node, "stop"), tag("code.name", node.label)),
        _status(node),
        shortened(node.owner, 100),
        *(count or None for count in counts),
    ]


def _description(report: Report, entry: ReportNode) -> Content:
    node = entry.node
    content: list[Content] = [tag("div.prose", node.body) if node.body else _none()]
    for conflict in node.conflicts:
        warning = f"Its {conflict.field} was set in two places at once. Edit it to settle which:"
        versions = [tag("li.prose", version.value) for version in conflict.versions]
        content += [tag("p.caution.stale", warning), tag("ul.briefs.versions", versions)]
    if record := report.records.get(node.record.id):
        content.append(tag("a.more", "See it in its session", href=record_address(report, record)))
    return content


def _neighbours(report: Report, neighbours: list[Neighbour]) -> Html:
    by_edge: dict[str, list[Html]] = {}
    for edge, node in neighbours:
        since = edge.valid_from and f"from {edge.valid_from}"
        until = edge.valid_until and f"until {edge.valid_until}"
        facts = (label(node.type), _status(node), since, until, edge.note)
        about = tag("div.about", [tag("span", shortened(fact, 240)) for fact in facts if fact])
        item = tag("div", cards.node_link(report, node, "stop"), about)
        by_edge.setdefault(edge.type, []).append(item)
    if not by_edge:
        return _none()
    return tag("dl", [(tag("dt", label(name)), tag("dd", each)) for name, each in by_edge.items()])


def _code(report: Report, entry: ReportNode) -> Content:
    files = [tag("li", cards.place_link(report, path, ())) for path in entry.code.files]
    stale_first = sorted(entry.code.reasons, key=lambda status: not status.is_outdated)
    shown = [report.records.get(status.record.id) for status in stale_first]
    reasons = [cards.list_item(report, record) for record in shown if record]
    if not files and not reasons:
        return _none()
    return [tag("ul.written", files), tag("ul.briefs", reasons)]


def _none() -> Html:
    return tag("p.empty", "None.")
