"""Spots a draft node that says what another node of its type already says."""

import re
from collections.abc import Sequence

from agentgit.index.stems import stems_of
from agentgit.index.words import plain_words
from agentgit.interview.draft import Draft, DraftNode
from agentgit.planning.graph import Graph

_LEAST_SHARE = 0.75  # Dice's coefficient of the two titles' stems


def mark_duplicates(draft: Draft, graph: Graph, new_nodes: Sequence[DraftNode]) -> None:
    """Set each node's `like`: a stored node if one is close enough, or an earlier draft node."""
    for node_type in {node.type for node in new_nodes}:
        stored = {str(n.id): _words(n.title) for n in graph.nodes(node_type) if not n.ended}
        drafted = {n.name: _words(n.title) for n in draft.nodes.values() if n.type == node_type}
        titles = stored | drafted
        stems = stems_of(word for words in titles.values() for word in words)
        new_names = {node.name for node in new_nodes}
        earlier: dict[str, set[str]] = {}
        for key, words in titles.items():
            own = {stems[word] for word in words}
            if key in new_names:
                draft.nodes[key].like = _closest(own, earlier)
            earlier[key] = own


def _closest(own: set[str], others: dict[str, set[str]]) -> str:
    shares = {
        key: 2 * len(own & other) / (len(own) + len(other))
        for key, other in others.items()
        if not own.isdisjoint(other)
    }
    best = max(shares, key=shares.__getitem__, default="")
    return best if best and shares[best] >= _LEAST_SHARE else ""


def _words(title: str) -> list[str]:
    """Numbers count, since they are all that tells "Step 1" from "Step 2"."""
    return [*plain_words(title), *re.findall(r"\b\d+\b", title)]
