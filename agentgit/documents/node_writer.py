"""Writes nodes as Markdown statements, each with its citation and any reason to doubt it."""

from collections.abc import Sequence

from agentgit.documents.cited_body import cited_body
from agentgit.documents.citing_writer import CitingWriter
from agentgit.documents.document_records import statuses_of
from agentgit.model.ids import RecordId, short_id
from agentgit.model.markdown import inline
from agentgit.planning.graph import Graph
from agentgit.planning.node_code import code_of
from agentgit.planning.nodes import Node

_MOST_FILES = 20
_MOST_STALE_IDS = 5


class NodeWriter:
    """It is given all of a document's nodes, since many cost less to judge at once."""

    def __init__(
        self, graph: Graph, writer: CitingWriter, root: Node, others: Sequence[Node]
    ) -> None:
        self._writer = writer
        nodes = {node.id: node for node in [root, *others]}
        statuses = statuses_of(graph.view, [node.record for node in nodes.values()])
        self._statuses = dict(zip(nodes, statuses, strict=True))
        # Not what the root is part of: most of that code belongs to other work.
        types = ("task", "feature") if root.type == "epic" else ("task",)
        self.code = code_of(
            graph, [n for n in nodes.values() if n.id == root.id or n.type in types]
        )

    def stale_records(self) -> set[RecordId]:
        own = {status.record.id for status in self._statuses.values() if status.is_outdated}
        return own | {status.record.id for code in self.code.values() for status in code.stale}

    def statement(self, node: Node, show: Sequence[str] = (), bold: bool = False) -> str:
        statement = f"**{inline(node.title)}**" if bold else inline(node.title)
        if facts := self.facts(node, show):
            statement += f" ({', '.join(facts)})"
        return statement + self.doubts(node) + self._writer.cite(node.record)

    def facts(self, node: Node, show: Sequence[str]) -> list[str]:
        facts = {
            "status": node.status.replace("_", " "),
            "owner": node.owner and f"owner: {node.owner}",
            "name": f"`{node.name or short_id(node.id)}`",
            "ticket": node.ticket,
        }
        return [inline(facts[name]) for name in show if facts.get(name)]

    def doubts(self, node: Node) -> str:
        """The reasons to doubt a node, in bold, to follow a statement; empty if there are none."""
        doubts = self._statuses[node.id].labels()
        if node.id in self.code and (stale := self.code[node.id].stale):
            ids = " ".join(status.record.short_id for status in stale[:_MOST_STALE_IDS])
            doubts.append(f"stale: the code has changed under {ids}")
        if node.conflicts:
            doubts.append(f"its {' and '.join(c.field for c in node.conflicts)} is in conflict")
        is_unedited = node.updated == node.record.time
        if is_unedited and (why := node.record.field_text("vague")):
            doubts.append(f"vague: {why}")
        return f" **({inline('; '.join(doubts))})**" if doubts else ""

    def details(self, node: Node, show: Sequence[str]) -> list[str]:
        """The body, and then a list of the record's other fields and of the node's files."""
        citation = self._writer.cite(node.record)
        body, items = [], []
        if "body" in show:
            body = cited_body(node.body, citation)
            items = self._writer.fields(node.record, without=("detail", "files"))
        files = self.code[node.id].files if node.id in self.code else node.record.paths
        if "files" in show and files:
            more = f", and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
            items.append(f"- Files: {inline(', '.join(files[:_MOST_FILES]))}{more}{citation}")
        return [*body, "", *items] if body and items else body + items
