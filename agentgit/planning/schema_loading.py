"""Loads the graph's schema: the built-in one, and what the project adds to it."""

import os

from agentgit.errors import AgentGitError
from agentgit.git.links import follow_links
from agentgit.planning.graph_schema import SCHEMA_FILE, EdgeRule, NodeType, Schema
from agentgit.workspace.workspace import Workspace

MAX_SCHEMA_BYTES = 1 << 18
_BUILT_IN = os.path.join(os.path.dirname(__file__), "default_schema.yaml")


def load_schema(workspace: Workspace) -> Schema:
    files = [("the built-in schema", _read(_BUILT_IN))]
    if root := workspace.repo.root:
        path = follow_links(workspace.repo, os.path.join(root, SCHEMA_FILE))
        if os.path.isfile(path):
            files.append((SCHEMA_FILE, _read(path)))
    cache_name = f"schema {root}"
    if cached := workspace.cache.get(cache_name, files):
        return Schema(map(NodeType._make, cached[0]), map(EdgeRule._make, cached[1]))
    # Imported late: it is needed only when a schema file has changed.
    from agentgit.planning.schema_parsing import parse_schema

    warnings: list[str] = []
    types, rules = parse_schema(files, warnings.append)
    for warning in warnings:
        workspace.warn(warning)
    if not warnings:  # they must be given again next time
        workspace.cache.put(cache_name, files, ([*map(tuple, types)], [*map(tuple, rules)]))
    return Schema(types, rules)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        data = file.read(MAX_SCHEMA_BYTES + 1)
    if len(data) > MAX_SCHEMA_BYTES:
        raise AgentGitError(f"{SCHEMA_FILE} is over 256 KiB; shorten it")
    return data
