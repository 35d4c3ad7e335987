"""Text as the full-text index holds it, and as a query asks for it."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from agentgit.model.ids import printable
from agentgit.model.kinds import KINDS
from agentgit.model.record import Record

MOST_TERMS = 64
_MOST_TEXT = 100_000
_KIND_FIELDS = [field for fields in KINDS.values() for field in fields]
_FREE_TEXT = [field.name for field in _KIND_FIELDS if not field.choices and not field.boolean]
_TEXT_FIELDS = (*_FREE_TEXT, "ticket", "name", "title", "detail", "body")
# Scripts that put no space between words: Thai to Myanmar, kana, Han and Hangul.
_UNSPACED = "[\u0e01-\u0eff\u1000-\u109f\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3]+"
_CAMEL_CASE_BREAK = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
# A name in camelCase or snake_case.
_COMPOUND = r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_+[^\W_]"
# C++, C#, F# and the like, which would otherwise all be one letter.
_SIGNED = r"(?i)\b([a-z])(\+\+|#)"
_SHARP = r"#(?<=[A-Za-z]#)"  # far quicker to seek, and `#123` is common
_SIGNS = {"++": "plusplus", "#": "sharp"}
# It lists the letters too, since `translate` is slow to find that one is not listed.
_SEPARATORS = "".join(c if c.isalnum() or c == "_" else " " for c in map(chr, range(128)))
_STOP_WORDS = frozenset(
    """a an and are as at be been but by can did do does for from had has have how i if in into
    is it its of on or our s so t than that the their then there these this to was we were what
    when where which who why will with would""".split()  # noqa: SIM905
)


class SearchableText(NamedTuple):
    headline: str
    rest: str


class _Words(NamedTuple):
    parts: list[str]  # in order, with each compound name split up
    compounds: list[str]  # those names again, each as one word


def searchable(record: Record) -> SearchableText:
    """What search knows of a record."""
    rest = [record.field_text(name) for name in _TEXT_FIELDS if name in record.fields]
    rest += [*record.tags, *record.paths]
    return SearchableText(record.summary, "\n".join(filter(None, rest))[:_MOST_TEXT])


def indexed(text: str) -> str:
    """`retryCount` and `retry_count` both become `retry count`, with `retrycount` at the end."""
    parts, compounds = _split(text, single_letters=True)
    return " ".join(parts + compounds)


def terms(query: str) -> list[str]:
    """The words and phrases to look for, each quoted so that FTS5 sees no syntax in it."""
    query = printable(query[:_MOST_TEXT])
    parts, compounds = _split(query, single_letters=False)
    words = [word.lower() for word in parts + compounds if any(map(str.isalnum, word))]
    telling = [word for word in words if word not in _STOP_WORDS]
    distinct = dict.fromkeys([*(telling or words), *_phrases(query)])
    return [f'"{term}"' for term in distinct][:MOST_TERMS]


def plain_words(text: str) -> list[str]:
    """The words in order, in lower case, with names split up, and without numbers or stop words."""
    parts = [part.lower() for part in _split(printable(text), single_letters=False).parts]
    return [part for part in parts if part not in _STOP_WORDS and not part.isdigit()]


def _phrases(query: str) -> list[str]:
    """What was quoted or joined (`foo-bar`, a path). It counts again if found in that order."""
    quoted = query.split('"')[1:-1:2]
    phrases = []
    for text in [*quoted, *query.split()[:MOST_TERMS]]:
        if not text.isascii():
            continue
        parts = _split(text, single_letters=False).parts
        if len(parts) > 1:
            phrases.append(" ".join(parts[:MOST_TERMS]).lower())
    return phrases


def _split(text: str, single_letters: bool) -> _Words:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = re.sub(_UNSPACED, lambda run: _letter_pairs(run[0], single_letters), text)
    if "++" in text or ("#" in text and re.search(_SHARP, text)):
        text = re.sub(_SIGNED, lambda name: f"{name[1].lower()}{_SIGNS[name[2]]} ", text)
    words = text.translate(_SEPARATORS).split()
    compounds = list(filter(_parts_of_name, words))
    if not compounds:
        return _Words(words, [])
    parts: list[str] = []
    for word in words:
        parts += _parts_of_name(word) or (word,)
    return _Words(parts, [word.replace("_", "") for word in compounds])


@lru_cache(maxsize=50_000)
def _parts_of_name(word: str) -> list[str]:
    """The words that a compound name is made of; none for a plain word."""
    if ("_" in word or not word[1:].islower()) and re.search(_COMPOUND, word):
        return re.sub(_CAMEL_CASE_BREAK, " ", word).replace("_", " ").split()
    return []


def _letter_pairs(run: str, single_letters: bool) -> str:
    """Overlapping pairs of letters stand in for words, in a script that does not mark them."""
    words = [run[start : start + 2] for start in range(len(run) - 1)]
    if single_letters or not words:
        words += run
    return f" {' '.join(words)} "
