"""Queues a draft as changes to the graph."""

from agentgit.errors import AgentGitError
from agentgit.interview.draft import DraftNode
from agentgit.interview.plan import Plan
from agentgit.interview.wording import vagueness
from agentgit.model.record import Json
from agentgit.planning.graph_batch import Batch
from agentgit.planning.graph_validation import cycles
from agentgit.planning.nodes import Node

_MOST_OF_A_CYCLE = 10  # nodes named in the error


def queue_plan(plan: Plan) -> tuple[Batch, Node]:
    """Return the batch and the feature. It raises whatever the graph would refuse.

    A node whose name is taken is queued without one. That is asked about, and is no error yet.
    """
    batch = Batch(plan.graph)
    nodes: dict[str, Node] = {str(key): node for key, node in plan.stored.items()}
    for name, node in plan.draft.nodes.items():
        try:
            nodes[name] = _queue_node(plan, batch, node)
        except AgentGitError as error:
            raise AgentGitError(f"{name}: {error}") from None
    for edge in plan.draft.edges:
        source, target = nodes.get(edge.source), nodes.get(edge.target)
        if not source or not target:
            problem = f"an edge {edge.type} is left out, since its node has been forgotten"
            plan.graph.index.workspace.warn(problem)
        elif source.id != target.id:  # they are one if the root turned out to be the other
            batch.link(source, edge.type, target)
    _refuse_cycles(plan, nodes)
    return batch, nodes[plan.draft.root]


def _refuse_cycles(plan: Plan, nodes: dict[str, Node]) -> None:
    """Tasks that block each other could never be started."""
    ordering: dict[str, list[tuple[str, str]]] = {}
    for source, name, target in plan.draft.edges:
        if source in nodes and target in nodes:
            rule = plan.graph.schema.rule(nodes[source].type, name, nodes[target].type)
            if rule.acyclic:
                ordering.setdefault(name, []).append((source, target))
    for name, edges in ordering.items():
        if cycle := next(cycles(edges), None):
            path = f" {name} ".join(nodes[key].label for key in cycle[:_MOST_OF_A_CYCLE])
            raise AgentGitError(f"the edges form a cycle, {path}; leave one out")


def _queue_node(plan: Plan, batch: Batch, node: DraftNode) -> Node:
    is_root = node.name == plan.draft.root
    body = plan.root_body if is_root else node.body
    if is_root and plan.extended:
        return batch.edit(
            plan.extended, body=body, status=node.status or None, owner=node.owner or None
        )
    owner = node.owner
    if not owner and plan.graph.schema.node_type(node.type).needs_owner:
        owner = plan.graph.index.workspace.writer.author.partition(" <")[0]
    fields: Json = {"from_interview": plan.draft.id}
    if not is_root and (why := vagueness(node.type, node.title, node.body)):
        fields["vague"] = why
    name = "" if plan.namesake(node) else node.name
    return batch.add(node.type, name, node.title, body, node.status, owner, fields=fields)
