"""Judges answers by their words: a skip, a yes or a no, and what is too vague to build on.

The word lists are English. Text in another language passes as specific.
"""

import re

from agentgit.index.words import plain_words
from agentgit.lessons.similar_plans import EVERYDAY_WORDS

_SKIPS = ("", "-", "skip", "none", "no", "nope", "nothing", "n/a", "na")
_YES = ("yes", "y", "yeah", "yep", "same")
_NO = ("no", "n", "nope", "different")
_VAGUE_WORDS = """
    anybody anyone anything bad best build clean cleaner cool customer customers depends developer
    developers devs don dunno easier easily easy efficient end engagement enough etc everybody
    everyone everything experience fast faster fine good great happier happy hard idea idk intuitive
    kind know later lot lots many maybe modern much nice nicer obvious people performance performant
    perhaps probably problem problems quality quick quickly really reliable robust scalable seamless
    secure simple slow somehow someone something sort stuff tbd things think todo unknown unsure
    user users usual ux various very well whatever whoever works worse yet
""".split()  # noqa: SIM905
_EMPTY_WORDS = frozenset([*EVERYDAY_WORDS, *_VAGUE_WORDS])
_NUMBER = re.compile(
    r"\d|\b(zero|one|two|three|four|five|six|seven|eight|nine|ten|twenty|hundred|thousand"
    r"|half|halves?|third|quarter|doubles?|twice|none|never|no(?! idea| clue))\b",
    re.IGNORECASE,
)
_REASON = re.compile(r"\b(because|since|so that|rather than|instead of|to avoid)\b", re.IGNORECASE)
_NOT_KNOWING = re.compile(
    r"(i(.m| am| have)? )?(no (idea|clue)|(don.?t|do not) know|not sure|unsure|dunno|idk|tbd)"
    r"( yet)?",
    re.IGNORECASE,
)
_LEAST_WORDS_OF_A_PROBLEM = 3

NO_NUMBER = "it has no number to reach"
NO_REASON = "it gives no reason"
NOBODY = "it could be anyone"
NOT_SPECIFIC = "it says nothing that could be checked"


def is_skip(answer: str) -> bool:
    return answer.strip(" .!").casefold() in _SKIPS


def does_not_know(answer: str) -> bool:
    """Whether all that an answer says is "no idea", "?" or the like."""
    words = answer.strip(" .?!")
    return not words or bool(_NOT_KNOWING.fullmatch(words))


def yes_or_no(answer: str) -> bool | None:
    """How an answer begins; None if with neither."""
    first = first_word(answer)
    return first in _YES if first in _YES or first in _NO else None


def first_word(answer: str) -> str:
    return re.split(r"\W", answer.strip().casefold(), maxsplit=1)[0]


def says_nothing(text: str, least_words: int = 1) -> bool:
    return len(set(plain_words(text)) - _EMPTY_WORDS) < least_words


def vagueness(gap: str, title: str, body: str = "") -> str:
    """Why this is too vague for a gap, or a node of that type; empty if it will do."""
    text = f"{title}\n{body}"
    if gap == "metric":
        return "" if _NUMBER.search(text) else NO_NUMBER
    if says_nothing(text, _LEAST_WORDS_OF_A_PROBLEM if gap == "problem" else 1):
        return NOBODY if gap == "persona" else NOT_SPECIFIC
    if gap == "decision" and not body.strip() and not _REASON.search(title):
        return NO_REASON
    return ""
