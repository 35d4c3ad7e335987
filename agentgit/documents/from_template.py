"""Builds a document about one node of the planning graph, as a template lays it out."""

import re
from typing import NamedTuple

from agentgit.documents.cited_body import cited_body
from agentgit.documents.citing_writer import CitingWriter
from agentgit.documents.document import PRECEDENCE, Document
from agentgit.documents.document_records import statuses_of
from agentgit.documents.follow_edges import follow
from agentgit.documents.node_writer import NodeWriter
from agentgit.documents.template import Template, TemplateSection
from agentgit.errors import AgentGitError
from agentgit.index.queries import matching_prefix
from agentgit.model.ids import short_id
from agentgit.model.markdown import inline, section
from agentgit.model.markdown_parts import part_named, parts_of
from agentgit.planning.graph import Graph
from agentgit.planning.nodes import Node, type_of
from agentgit.status.status import Status

_RELATED_BY_DEFAULT = 5
_SHORT_ID = re.compile(r"\b[0-9a-f]{10}\b")


def build_from_template(
    graph: Graph, name: str, template: Template, root: Node, limit: int
) -> Document:
    """Each section has `limit` nodes at most, unless the template gives it fewer."""
    if not graph.view.admits(root.record):
        raise AgentGitError(f"{root.label} was added after {graph.day}; give a later day")
    if template.root_types and root.type not in template.root_types:
        types = " or ".join(template.root_types)
        raise AgentGitError(
            f"{name} is for the type {types}, and {root.label} has the type {root.type}; "
            f"see `git agent graph list --type {template.root_types[0]}`"
        )
    return _Builder(graph, template, root, limit).build(name)


class _Item(NamedTuple):
    """A node in a section, with the labelled nodes that are listed under it."""

    node: Node
    under: list[tuple[str, Node]]


class _Builder:
    def __init__(self, graph: Graph, template: Template, root: Node, limit: int) -> None:
        self._graph = graph
        self._template = template
        self._root = root
        self._limit = limit
        self._left_out = 0
        self._writer = CitingWriter(graph.view)
        self._items = [self._find_items(each) for each in template.sections]
        nodes = []
        for item in (item for items in self._items for item in items):
            nodes += [item.node, *(other for _, other in item.under)]
        self._nodes = NodeWriter(graph, self._writer, root, nodes)

    def build(self, name: str) -> Document:
        root, template = self._root, self._template
        citation = self._writer.cite(root.record)
        body = []
        for each, items in zip(template.sections, self._items, strict=True):
            body += section(inline(each.heading), self._lines(each, items), inline(each.otherwise))
        facts = ", ".join(self._nodes.facts(root, ("name", "status", "owner", "ticket")))
        lines = [f"# {inline(template.title or name)}: {inline(root.title)}{citation}", ""]
        lines.append(f"{inline(root.type.replace('_', ' ').capitalize())} {facts}.{citation}")
        lines[-1] += self._nodes.doubts(root)
        lines += ["", " ".join([*self._notes(), PRECEDENCE]), *body, *self._writer.sources()]
        if (interview := root.record.field_text("from_interview")).isalnum():
            lines[-1] += f" The interview is in `git agent interview status {interview}`."
        return Document(name, "\n".join(lines) + "\n", list(self._writer.cited), self._left_out)

    def _notes(self) -> list[str]:
        notes = []
        if self._graph.day:
            notes.append(f"The plan as of {self._graph.day}, judged against today's code.")
        if stale := self._nodes.stale_records():
            notes.append(f"Records whose code has changed, marked stale: {len(stale)}.")
        if self._left_out:
            notes.append(f"Nodes left out: {self._left_out}.")
        return notes

    def _lines(self, wanted: TemplateSection, items: list[_Item]) -> list[str]:
        if wanted.source == "follow":
            return self._followed(wanted, items)
        if wanted.source == "related":
            return self._writer.items(self._related(wanted))
        if wanted.source == "code":
            return self._code()
        if wanted.source == "text":  # the project's own Markdown, in which two words are filled in
            text = wanted.text.replace("{id}", short_id(self._root.id))
            return text.replace("{name}", inline(self._root.label)).splitlines()
        text = self._root_text(wanted)
        lines = cited_body(text, self._writer.cite(self._root.record))
        if mentioned := self._mentioned(text):
            lines += ["", "The records mentioned:", "", *self._writer.summaries(mentioned)]
        return lines

    def _mentioned(self, text: str) -> list[Status]:
        """The records that a text names by id, which alone would tell a reader nothing."""
        view = self._graph.view
        prefixes = list(dict.fromkeys(_SHORT_ID.findall(text)))[: self._limit]
        records = [record for prefix in prefixes for record in matching_prefix(view.index, prefix)]
        return statuses_of(view, list(filter(view.admits, records)))

    def _root_text(self, wanted: TemplateSection) -> str:
        if wanted.part:
            return part_named(self._root.body, wanted.part)
        left_out = {heading.casefold() for heading in wanted.other_parts}
        parts = [p for p in parts_of(self._root.body) if p.heading.casefold() not in left_out]
        text = "\n\n".join(f"## {p.heading}\n\n{p.text}" if p.heading else p.text for p in parts)
        first, _, rest = text.strip().partition("\n")
        return rest if first == f"# {self._root.title}" else text  # an imported body begins so

    def _find_items(self, wanted: TemplateSection) -> list[_Item]:
        graph = self._graph
        nodes = self._first(follow(graph, self._root, wanted.query), wanted.limit)
        graph.edges_of(node.id for node in nodes if wanted.under)  # one query for all
        items = [_Item(node, []) for node in nodes]
        for node, under in items:
            for label, query in wanted.under:
                under += [(label, other) for other in self._first(follow(graph, node, query))]
        return items

    def _followed(self, wanted: TemplateSection, items: list[_Item]) -> list[str]:
        lines = []
        for node, under in items:
            details = self._nodes.details(node, wanted.show)
            for label, other in under:
                details.append(f"- {inline(label)}: {self._nodes.statement(other, ['status'])}")
            lines.append(f"- {self._nodes.statement(node, wanted.show, 'body' in wanted.show)}")
            if details and not details[0].startswith("- "):
                details = ["", *details, ""]
            lines += [f"  {line}" if line else "" for line in details]
        return lines[:-1] if lines and not lines[-1] else lines

    def _first(self, nodes: list[Node], limit: int = 0) -> list[Node]:
        kept = nodes[: min(limit or self._limit, self._limit)]
        self._left_out += len(nodes) - len(kept)
        return kept

    def _related(self, wanted: TemplateSection) -> list[Status]:
        """Records that share the root's words, and that the document has not cited yet."""
        # Imported late: it loads all of search, and most templates have no such section.
        from agentgit.lessons.related_records import related_records

        view = self._graph.view
        kinds = ["node" if kind == "insight" else kind for kind in wanted.kinds]
        records = [
            record
            for record in related_records(view, self._root.title, kinds)
            if record.kind != "node" or type_of(record) == "insight"
        ]
        new = [r for r in records if r.id not in self._writer.cited and view.admits(r)]
        return statuses_of(view, new[: wanted.limit or _RELATED_BY_DEFAULT])

    def _code(self) -> list[str]:
        """The root's files, and the reasons given for its code that are not cited yet."""
        code = self._nodes.code.get(self._root.id)
        reasons = [s for s in code.reasons if s.record.id not in self._writer.cited] if code else []
        reasons.sort(key=lambda status: not status.is_outdated)
        self._left_out += len(reasons[self._limit :])
        files = self._nodes.details(self._root, ["files"])
        return files + self._writer.items(reasons[: self._limit])
