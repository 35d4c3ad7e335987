"""Editing a node as text, in git's editor."""

import json
import os

from agentgit.errors import AgentGitError
from agentgit.git.editor import edit_file
from agentgit.planning.graph import Graph
from agentgit.planning.graph_batch import Batch
from agentgit.planning.nodes import Node
from agentgit.system.files import remove, write_atomically

_HEADER_FIELDS = ("title", "name", "status", "owner")
_MAX_QUOTED = 60


def edit_in_editor(graph: Graph, node: Node, dry_run: bool) -> tuple[Node, bool]:
    """Return the node as it is afterwards, and whether it changed. Refused text is kept."""
    workspace = graph.index.workspace
    if not dry_run:
        workspace.require_writable()
    batch = Batch(graph)
    batch.note_as_seen(node)  # so that an edit made meanwhile is a conflict, and is not lost
    path = workspace.worktree_file(f"NODE_EDIT-{os.getpid()}.md")
    text = _as_text(graph, node).encode()
    write_atomically(path, text)
    try:
        edit_file(workspace.repo, path)
        before = _values_in(text)
        after = _values_in(_read(path))
        edited = batch.edit(node, **{key: new for key, new in after.items() if new != before[key]})
        batch.commit(dry_run)
    except AgentGitError as error:
        if _read(path) != text:
            raise AgentGitError(f"{error} (your text is in {path})") from None
        remove(path)
        raise
    remove(path)
    return edited, len(batch) > 0


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _as_text(graph: Graph, node: Node) -> str:
    lines = ["# The fields come first. All that follows the first blank line is the body."]
    node_type = graph.schema.types.get(node.type)
    if node_type and node_type.statuses:
        lines.append(f"# Statuses: {', '.join(node_type.statuses)}")
    lines += [f"{field}: {' '.join(getattr(node, field).split())}" for field in _HEADER_FIELDS]
    return "\n".join([*lines, "", node.body, ""])


def _values_in(data: bytes) -> dict[str, str]:
    try:
        lines = data.decode(json.detect_encoding(data)).replace("\r\n", "\n").strip().split("\n")
    except UnicodeDecodeError:
        raise AgentGitError("the text is not UTF-8; have the editor save it as UTF-8") from None
    if lines == [""]:  # as with a commit's message, an empty file calls the edit off
        return {}
    end = next((number for number, line in enumerate(lines) if not line.strip()), len(lines))
    values = {"body": "\n".join(lines[end:]).strip()}
    for line in lines[:end]:
        if line.startswith("#"):
            continue
        key, colon, value = line.partition(":")
        field = key.strip().lower()
        if not colon or field not in _HEADER_FIELDS:
            raise AgentGitError(
                f"{line[:_MAX_QUOTED]!r} is not a field; use {', '.join(_HEADER_FIELDS)}, "
                "and leave a blank line before the body"
            )
        values[field] = value.strip()
    return values
