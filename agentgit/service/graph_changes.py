"""Adding, editing and linking the nodes of the planning graph."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.model.ids import RecordId
from agentgit.model.record import Json
from agentgit.planning.graph import open_graph
from agentgit.planning.graph_batch import Batch
from agentgit.planning.graph_validation import closes_cycle
from agentgit.planning.node_editing import edit_in_editor
from agentgit.planning.nodes import Node
from agentgit.planning.tasks import find_task
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller

__all__ = ["Changed", "EdgeChange", "NodeChange", "change_graph", "edit_task", "edit_with_editor"]


class NodeChange(NamedTuple):
    """With a `type` it adds a node named `node`, and otherwise it edits that node."""

    node: str
    type: str | None = None
    name: str | None = None  # a new one
    title: str | None = None
    body: str | None = None
    status: str | None = None
    owner: str | None = None


class EdgeChange(NamedTuple):
    source: str
    edge: str
    target: str
    valid_from: str = ""
    valid_until: str = ""
    note: str = ""
    remove: bool = False


class Changed(NamedTuple):
    """What became of one change. For an edge, `node` is its source."""

    node: Node
    is_written: bool  # False if things were so already
    edge: str = ""  # by its own name, not an alias
    target: Node | None = None

    def with_ids(self, real_ids: dict[RecordId, RecordId]) -> "Changed":
        """Return it with the id that each new node got when it was stored."""

        def stored(node: Node) -> Node:
            return node._replace(id=real_ids.get(node.id, node.id))

        return self._replace(node=stored(self.node), target=self.target and stored(self.target))

    def as_json(self) -> Json:
        if self.target is None:
            return self.node.as_json() | {"changed": self.is_written}
        ends = {"source": self.node.reference, "type": self.edge, "target": self.target.reference}
        return ends | {"changed": self.is_written}


def change_graph(
    caller: Caller, changes: Sequence[NodeChange | EdgeChange], dry_run: bool = False
) -> list[Changed]:
    """Make the changes in order. All are stored, or none. One may name a node added before it."""
    index = open_index(caller, dry_run)
    with open_graph(index) as graph:
        batch = Batch(graph)
        results = []
        for number, change in enumerate(changes, 1):
            try:
                if isinstance(change, NodeChange):
                    results.append(_change_node(batch, change))
                else:
                    results.append(_change_edge(batch, change))
            except AgentGitError as error:
                if len(changes) == 1:
                    raise
                raise AgentGitError(f"nothing was stored; change {number}: {error}") from None
        pairs = zip(changes, results, strict=True)
        links = [result for change, result in pairs if _adds_an_edge(batch, change, result)]
        real_ids = batch.commit(dry_run).ids
    if links:
        _warn_of_a_cycle(index, [link.with_ids(real_ids) for link in links])
    return [result.with_ids(real_ids) for result in results]


def _adds_an_edge(batch: Batch, change: NodeChange | EdgeChange, result: Changed) -> bool:
    if not isinstance(change, EdgeChange) or change.remove or not result.is_written:
        return False
    return bool(result.target and batch.is_linked_today(result.node, result.edge, result.target))


def _warn_of_a_cycle(index: Index, links: list[Changed]) -> None:
    """It reads the graph anew, since several of the new edges may form one together."""
    with open_graph(index) as graph:
        for source, _, edge, target in links:
            if target and closes_cycle(graph, source, edge, target):
                said = f"{source.label} {edge} {target.label}"
                index.workspace.warn(f"{said} closes a cycle; see `git agent graph validate`")
                return


def _change_node(batch: Batch, change: NodeChange) -> Changed:
    name, node_type, new_name, title, body, status, owner = change
    if node_type is not None:
        node = batch.add(node_type, name, title or "", body or "", status or "", owner or "")
        return Changed(node, True)
    before = len(batch)
    node = batch.find(name)
    node = batch.edit(node, name=new_name, title=title, body=body, status=status, owner=owner)
    return Changed(node, len(batch) > before)


def _change_edge(batch: Batch, change: EdgeChange) -> Changed:
    source = batch.find(change.source)
    target = batch.find(change.target)
    if change.remove:
        is_written = batch.unlink(source, change.edge, target)
    else:
        dates = change.valid_from, change.valid_until
        is_written = batch.link(source, change.edge, target, *dates, change.note)
    rule = batch.graph.schema.find_rule(source.type, change.edge, target.type)
    return Changed(source, is_written, rule.name if rule else change.edge, target)


def edit_with_editor(caller: Caller, name: str, dry_run: bool = False) -> Changed:
    """Let a person edit the node in git's editor."""
    with open_graph(open_index(caller, dry_run)) as graph:
        return Changed(*edit_in_editor(graph, graph.find(name), dry_run))


def edit_task(caller: Caller, change: NodeChange, dry_run: bool = False) -> Changed:
    """As an edit of any node, but the name must be a task's. With no value, in git's editor."""
    with open_graph(open_index(caller, dry_run)) as graph:
        task_id = find_task(graph.view, change.node).id
    if change == NodeChange(change.node):
        return edit_with_editor(caller, task_id, dry_run)
    return change_graph(caller, [change._replace(node=task_id)], dry_run)[0]
