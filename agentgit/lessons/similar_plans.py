"""Finds the dead end that a prompt or a plan proposes again, by its words.

A dead end describes what was tried in its summary and its approach. A text matches if enough of
one description's words come close together in it. Words that are scattered through a long
prompt mean nothing, and neither do the words that every piece of work has. Words that are
common in this project count only beside rarer ones.
"""

import math
from bisect import bisect_left
from typing import NamedTuple

from agentgit.index.common_words import common_among
from agentgit.index.index import Index
from agentgit.index.stems import stems_of
from agentgit.index.words import MOST_TERMS, plain_words
from agentgit.lessons.word_candidates import dead_ends_sharing_words, first_standing
from agentgit.model.record import DeadEndRecord

# Of shared words / sqrt(the description's words). scripts/measure_prompt_warnings.py measures it.
THRESHOLD = 1.4
LEARNT_THRESHOLD = 1.7  # a commit's subject says more of where a change was than of how it worked
_LEAST_RARE_WORDS = 2  # or all that the description has
_MOST_TEXT = 4000  # characters; what comes later in a prompt is mostly pasted
_MOST_DESCRIPTION = 400
EVERYDAY_WORDS = """
    about add after again all allow also always any avoid back because before better both bug
    change check chore code commit correct could create default different doc each ensure error
    every feat feature file first fix get handle help here implement improve instead issue just
    keep let like look make may me merge more most move must my need never new no not now off one
    only other out over please pr pull put refactor remove request revert run same see set should
    some still support sure take test them they thing try up update us use via want way while
    without work you your
""".split()  # noqa: SIM905


class Likeness(NamedTuple):
    score: float
    record: DeadEndRecord


def dead_end_like(index: Index, text: str) -> DeadEndRecord | None:
    """The standing dead end that is most like `text`, if any is like it enough."""
    alike = [
        record
        for score, record in likenesses(index, text)
        if not record.derived or score >= LEARNT_THRESHOLD
    ]
    return first_standing(index, alike)


def likenesses(index: Index, text: str, least: float = THRESHOLD) -> list[Likeness]:
    """The dead ends that score `least` or more, standing or not, the most alike first."""
    words = plain_words(text[:_MOST_TEXT])
    distinct = [word for word in dict.fromkeys(words) if word not in EVERYDAY_WORDS]
    starts = range(0, len(distinct), MOST_TERMS)
    queries = [" ".join(distinct[start : start + MOST_TERMS]) for start in starts]
    described = {
        record: _descriptions(record) for record in dead_ends_sharing_words(index, queries)
    }
    if not described:
        return []

    their_words = [word for each in described.values() for word in each[-1]]
    stems = stems_of([*words, *their_words, *EVERYDAY_WORDS])
    everyday = {stems[word] for word in EVERYDAY_WORDS}

    def telling(some: list[str]) -> list[str]:
        return [stems[word] for word in some if stems[word] not in everyday]

    asked = telling(words)
    found = []
    for record, descriptions in described.items():
        scores = []
        for description in descriptions:
            own = set(telling(description))
            shared = _close_together(own, asked)
            # The root lets a long description match by a smaller share: 2 of 2 is like 4 of 8.
            score = len(shared) / math.sqrt(len(own) or 1)
            if score >= least:
                rare = own - {stems[word] for word in common_among(index, set(description))}
                if len(shared & rare) >= min(len(rare), _LEAST_RARE_WORDS):
                    scores.append(score)
        if scores:
            found.append(Likeness(max(scores), record))
    return sorted(found, key=lambda each: (each.score, each.record.time), reverse=True)


def _descriptions(record: DeadEndRecord) -> list[list[str]]:
    """The words of its summary, of its approach, and lastly of both."""
    summary = plain_words(record.summary[:_MOST_DESCRIPTION])
    approach = plain_words(record.approach[:_MOST_DESCRIPTION])
    return [summary, approach, summary + approach]


def _close_together(description: set[str], text: list[str]) -> set[str]:
    """The most of the description's words that a stretch of twice its length holds."""
    reach = 2 * len(description) - 1
    places = [place for place, word in enumerate(text) if word in description]
    most: set[str] = set()
    for first, place in enumerate(places):
        close = places[first : bisect_left(places, place + reach)]
        most = max(most, {text[each] for each in close}, key=len)
    return most
