"""What a caller sends in one turn: answers, and the nodes and edges that it made of them."""

from typing import Any, NamedTuple

from agentgit.errors import AgentGitError
from agentgit.interview.draft import DraftEdge
from agentgit.model.record import Json

MAX_ITEMS = 1000  # in one list of a reply, and nodes or edges in one interview
MAX_TEXT = 20_000  # characters in the idea, an answer or a body
_PARTS = ("answers", "nodes", "edges", "drop", "unlink")
_NODE_KEYS = ("type", "name", "title", "body", "status", "owner")
_EDGE_KEYS = ("from", "type", "to")


class Reply(NamedTuple):
    answers: dict[str, str]  # by the question's id
    nodes: list[dict[str, str]]  # only the fields that were given
    edges: list[DraftEdge]  # with their ends as they were typed
    drop: list[str]
    unlink: list[DraftEdge]


def read_reply(given: Json) -> Reply:
    """Check the shape of a reply. A part or a field that is null counts as left out."""
    parts = _mapping(given, "the reply", _PARTS)
    answers = _mapping(parts.get("answers", {}), "answers")
    nodes = []
    for where, item in _items(parts, "nodes"):
        fields = _mapping(item, where, _NODE_KEYS)
        nodes.append({key: clean_text(value, f"{where}.{key}") for key, value in fields.items()})
    return Reply(
        {key.strip(): clean_text(text, f"answers.{key[:80]}") for key, text in answers.items()},
        nodes,
        [_edge(item, where) for where, item in _items(parts, "edges")],
        [clean_text(item, where) for where, item in _items(parts, "drop")],
        [_edge(item, where) for where, item in _items(parts, "unlink")],
    )


def clean_text(value: object, where: str) -> str:
    if not isinstance(value, str):
        raise AgentGitError(f"{where} is not text; put it in quotes")
    if len(value) > MAX_TEXT:
        raise AgentGitError(f"{where} is over {MAX_TEXT:,} characters; shorten it")
    return value.encode(errors="replace").decode().replace("\r\n", "\n").lstrip("\ufeff").strip()


def _mapping(value: object, where: str, keys: tuple[str, ...] = ()) -> Json:
    if not isinstance(value, dict):
        shape = ", ".join(keys) or "text by question id"
        raise AgentGitError(f"{where} is not an object; give one with {shape}")
    for key in value:
        if keys and key not in keys:
            raise AgentGitError(f"{where} has no field {key[:40]!r}; use {', '.join(keys)}")
    return {key: item for key, item in value.items() if item is not None}


def _items(parts: Json, name: str) -> list[tuple[str, Any]]:
    """Each item of a list, after its place in words."""
    items = parts.get(name, [])
    if not isinstance(items, list):
        raise AgentGitError(f"{name} is not a list; put it in [ ]")
    if len(items) > MAX_ITEMS:
        raise AgentGitError(f"{name} has over {MAX_ITEMS:,} items; split the feature")
    return [(f"{name}[{number}]", item) for number, item in enumerate(items)]


def _edge(item: object, where: str) -> DraftEdge:
    fields = _mapping(item, where, _EDGE_KEYS)
    if missing := [key for key in _EDGE_KEYS if not fields.get(key)]:
        raise AgentGitError(f"{where} lacks {missing[0]!r}; give from, type and to")
    return DraftEdge(*(clean_text(fields[key], f"{where}.{key}") for key in _EDGE_KEYS))
