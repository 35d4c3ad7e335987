"""What matching a plan and matching an error share: dead ends by their words, and who stands."""

from collections.abc import Iterable

from agentgit.index.index import Index
from agentgit.index.queries import Filter, in_given_order
from agentgit.index.word_search import best_matches
from agentgit.model.ids import RecordId
from agentgit.model.record import DeadEndRecord
from agentgit.status.endings import endings_of
from agentgit.status.view import RevisionView

_PER_QUERY = 30


def dead_ends_sharing_words(index: Index, queries: Iterable[str]) -> list[DeadEndRecord]:
    """The best full-text matches of each query. They are candidates, to be compared closely."""
    ids: list[RecordId] = []
    for query in queries:
        ids += best_matches(index, query, Filter(kinds=["dead_end"]), _PER_QUERY)
    return [record for record in in_given_order(index, ids) if isinstance(record, DeadEndRecord)]


def first_standing(index: Index, records: list[DeadEndRecord]) -> DeadEndRecord | None:
    """The first that no later record has ended."""
    if not records:
        return None
    with RevisionView(index) as view:
        for record, endings in zip(records, endings_of(view, records), strict=True):
            if not endings.ended:
                return record
    return None
