"""The MCP tools for the planning graph: one that reads, and one that writes."""

from agentgit.errors import AgentGitError
from agentgit.mcp.replies import json_line, listing, node_row, record_row
from agentgit.model.ids import short_id
from agentgit.model.record import Json
from agentgit.model.token_count import clipped
from agentgit.service.caller import Caller
from agentgit.service.graph import Neighbour, list_nodes, show_node, walk_graph
from agentgit.service.graph_changes import EdgeChange, NodeChange, change_graph

_VERSION_TOKENS = 40
_MAX_FILES = 10


def graph_tool(caller: Caller, arguments: Json, budget: int) -> str:
    as_of = arguments.get("as_of")
    if "node" not in arguments:
        types = [arguments["type"]] if "type" in arguments else []
        nodes = list_nodes(caller, types, as_of=as_of)
        return listing([node_row(node) for node in reversed(nodes)], budget, "give type")

    node, neighbours, code = show_node(caller, arguments["node"], as_of)
    first = node_row(node) | {"id": short_id(node.id)}
    if node.body:
        first["body"] = clipped(node.body, budget // 4)
    rows = [first]
    for field, versions in node.conflicts:
        values = [clipped(version.value, _VERSION_TOKENS) for version in versions]
        rows.append({"conflict": field, "values": values})
    rows += map(record_row, code.stale)
    if code.files:
        rows.append({"files": code.files[:_MAX_FILES], "of": len(code.files)})
    labels = {}
    if arguments.get("depth", 1) > 1:
        walk = walk_graph(caller, node.id, arguments["depth"], as_of=as_of)
        neighbours = walk.steps
        labels = {step.node.id: step.node.label for step in walk.steps}
    rows += [_edge_row(each, labels.get(each.edge.source, "")) for each in neighbours]
    return listing(rows, budget, "raise budget")


def _edge_row(neighbour: Neighbour, source: str) -> Json:
    row = {"from": source} if source else {}
    return row | {"edge": neighbour.edge.type} | node_row(neighbour.node)


def graph_edit_tool(caller: Caller, arguments: Json, _budget: int) -> str:
    changes: list[NodeChange | EdgeChange] = []
    for node in arguments.get("nodes", ()):
        given = (node.get(name) for name in ("type", "rename", "title", "body", "status", "owner"))
        changes.append(NodeChange(node["name"], *given))
    for edge in arguments.get("edges", ()):
        dates = edge.get("valid_from", ""), edge.get("valid_until", "")
        remove = edge.get("remove", False)
        changes.append(EdgeChange(edge["from"], edge["type"], edge["to"], *dates, remove=remove))
    if not changes:
        raise AgentGitError("there is nothing to change; give nodes, edges or both")
    written = sum(each.is_written for each in change_graph(caller, changes))
    return json_line({"changed": written, "already_so": len(changes) - written})
