"""Text as the full-text index holds it, and as a query asks for it."""

from __future__ import annotations

import re
from functools import lru_cache

from agentgit.model.ids import printable
from agentgit.model.kinds import KINDS
from agentgit.model.record import Record

MOST_TERMS = 64
_MOST_TEXT = 100_000
_TEXT_FIELDS = (
    *(f.name for fields in KINDS.values() for f in fields if not f.choices and not f.boolean),
    *("ticket", "detail", "body"),
)
# Scripts that put no space between words: Thai to Myanmar, kana, Han and Hangul.
_UNSPACED = "[\u0e01-\u0eff\u1000-\u109f\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3]+"
_HUMP = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_COMPOUND = r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_+[^\W_]"
_SIGNED = r"(?i)\b([a-z])(\+\+|#)"
_SHARP = r"#(?<=[A-Za-z]#)"  # far quicker to seek, and `#123` is common
_SIGNS = {"++": "plusplus", "#": "sharp"}
# It lists the letters too, since `translate` is slow to find that one is not listed.
_SEPARATORS = "".join(c if c.isalnum() or c == "_" else " " for c in map(chr, range(128)))
_COMMON = frozenset(
    """a an and are as at be been but by can did do does for from had has have how i if in into
    is it its of on or our s so t than that the their then there these this to was we were what
    when where which who why will with would""".split()  # noqa: SIM905
)


def searchable(record: Record) -> tuple[str, str]:
    """A record's headline, and the rest of what it says."""
    rest = [record.field_text(name) for name in _TEXT_FIELDS if name in record.fields]
    rest += [*record.tags, *record.paths]
    return record.summary, "\n".join(filter(None, rest))[:_MOST_TEXT]


def indexed(text: str) -> str:
    """`retryCount` and `retry_count` both become `retry count`, with `retrycount` at the end."""
    parts, wholes = _split(text, letters_too=True)
    return " ".join(parts + wholes)


def terms(query: str) -> list[str]:
    """The words and phrases to look for, each quoted so that FTS5 sees no syntax in it."""
    query = printable(query[:_MOST_TEXT])
    parts, wholes = _split(query, letters_too=False)
    words = [word.lower() for word in parts + wholes if any(map(str.isalnum, word))]
    wanted = [word for word in words if word not in _COMMON] or words
    # What was quoted or joined (`foo-bar`, a path) counts again if it is found in that order.
    joined = [*query.split('"')[1:-1:2], *query.split()[:MOST_TERMS]]
    runs = (_split(text, letters_too=False)[0] for text in joined if text.isascii())
    wanted += [" ".join(run[:MOST_TERMS]).lower() for run in runs if len(run) > 1]
    return [f'"{term}"' for term in dict.fromkeys(wanted)][:MOST_TERMS]


def _split(text: str, letters_too: bool) -> tuple[list[str], list[str]]:
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
        text = re.sub(_UNSPACED, lambda run: _pairs(run[0], letters_too), text)
    if "++" in text or ("#" in text and re.search(_SHARP, text)):
        text = re.sub(_SIGNED, lambda name: f"{name[1].lower()}{_SIGNS[name[2]]} ", text)
    words = text.translate(_SEPARATORS).split()
    if not (compounds := list(filter(_parts, words))):
        return words, []
    parts = [part for word in words for part in _parts(word) or (word,)]
    return parts, [word.replace("_", "") for word in compounds]


@lru_cache(maxsize=50_000)
def _parts(word: str) -> list[str]:
    """The words that a name is made of; none if it is only one."""
    if ("_" in word or not word[1:].islower()) and re.search(_COMPOUND, word):
        return re.sub(_HUMP, " ", word).replace("_", " ").split()
    return []


def _pairs(run: str, letters_too: bool) -> str:
    """Overlapping pairs of letters stand in for the words that such a script does not mark."""
    pairs = [run[at : at + 2] for at in range(len(run) - 1)]
    return f" {' '.join([*pairs, *(run if letters_too or not pairs else ())])} "
