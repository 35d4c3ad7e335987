"""Finds the standing records that bear on an idea, by the uncommon words that they share with it.

It is for someone who is planning and has time to read, so it asks less of a match than
`similar_plans` does, which interrupts an agent at work.
"""

import math
from collections.abc import Sequence

from agentgit.index.common_words import common_among
from agentgit.index.index import Index
from agentgit.index.queries import Filter, in_given_order
from agentgit.index.stems import stems_of
from agentgit.index.word_search import best_matches
from agentgit.index.words import plain_words
from agentgit.lessons.similar_plans import EVERYDAY_WORDS
from agentgit.model.record import Record
from agentgit.status.endings import endings_of
from agentgit.status.view import RevisionView

_CANDIDATES = 30
_MOST_TEXT = 2000  # characters
_MOST_DESCRIPTION = 400
_LEAST_SHARED = 2
_LEAST_SCORE = 0.25  # the cosine between the two sets of words


def related_records(view: RevisionView, text: str, kinds: Sequence[str]) -> list[Record]:
    """The standing records of these kinds that are about what `text` is about, the best first."""
    words = [word for word in plain_words(text[:_MOST_TEXT]) if word not in EVERYDAY_WORDS]
    if not words:
        return []
    matches = best_matches(view.index, " ".join(words), Filter(kinds=kinds), _CANDIDATES)
    scores = _scores(view.index, words, in_given_order(view.index, matches))
    best_first = sorted(scores, key=lambda record: -scores[record])
    if not best_first:
        return []
    return [each.record for each in endings_of(view, best_first) if not each.ended]


def _scores(index: Index, words: list[str], records: list[Record]) -> dict[Record, float]:
    if not records:
        return {}
    described = {record: _description(record) for record in records}
    their_words = [word for each in described.values() for word in each]
    stems = stems_of([*words, *their_words, *EVERYDAY_WORDS])
    everyday = {stems[word] for word in EVERYDAY_WORDS}
    common = {stems[word] for word in common_among(index, set(words))}
    asked = {stems[word] for word in words} - everyday
    scores = {}
    for record, description in described.items():
        own = {stems[word] for word in description} - everyday
        shared = own & asked
        if shared - common and len(shared) >= min(_LEAST_SHARED, len(asked), len(own)):
            score = len(shared) / math.sqrt(len(own) * len(asked))
            if score >= _LEAST_SCORE:
                scores[record] = score
    return scores


def _description(record: Record) -> list[str]:
    texts = (record.summary, record.field_text("approach"), record.field_text("chosen"))
    return [word for text in texts for word in plain_words(text[:_MOST_DESCRIPTION])]
