"""What the planning graph adds to a search: edited text, and the neighbours of the best hits."""

from copy import copy
from itertools import islice

from agentgit.index.index import Index
from agentgit.index.matching_ids import matching_ids
from agentgit.index.queries import Filter, knows_kind, records_by_id
from agentgit.index.word_search import best_matches
from agentgit.model.ids import RecordId
from agentgit.planning.graph import Graph
from agentgit.planning.node_fields import edited_id
from agentgit.status.view import RevisionView

_HITS_FOLLOWED = 3
_NEIGHBOURS_OF_A_HIT = 10
_SHARE_OF_THE_HIT = 0.4  # so that a neighbour comes after any good match by words

Scores = dict[RecordId, float]


def edited_matches(index: Index, query: str, wanted: Filter, depth: int) -> Scores:
    """Return the nodes that match by a name, title or body which an edit gave them."""
    if not knows_kind(index, "edit"):
        return {}
    of_edits = best_matches(index, query, Filter(kinds=["edit"]), depth)
    scores: Scores = {}
    for edit in records_by_id(index, of_edits):
        node_id = edited_id(edit)
        scores[node_id] = max(scores.get(node_id, 0), of_edits[edit.id])
    return _only_wanted(index, scores, wanted)


def neighbours_of_best(view: RevisionView, relevance: Scores, wanted: Filter) -> Scores:
    """Return the standing neighbours of the best hits, where that gives them a better score."""
    graph = Graph(view)
    scores: Scores = {}
    for hit_id, node in graph.with_ids(islice(relevance, _HITS_FOLLOWED)).items():
        score = relevance[hit_id] * _SHARE_OF_THE_HIT
        newest = graph.edges_of([node.id])[node.id][-_NEIGHBOURS_OF_A_HIT:]
        for other in graph.with_ids(edge.target for edge in newest).values():
            key = other.record.id
            if not other.ended and score > max(relevance.get(key, 0), scores.get(key, 0)):
                scores[key] = score
    return _only_wanted(view.index, scores, wanted)


def _only_wanted(index: Index, scores: Scores, wanted: Filter) -> Scores:
    if not scores:
        return {}
    narrowed = copy(wanted)
    narrowed.ids = [key for key in scores if wanted.ids is None or key in wanted.ids]
    return {key: scores[key] for key in matching_ids(index, narrowed)}
