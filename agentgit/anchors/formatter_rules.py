"""Spellings that formatters choose between. These rules are part of the stored format."""

from typing import NamedTuple

from agentgit.anchors.languages import PYTHON, SCRIPT, Language

BREAK = "\n"  # the token that starts a statement, followed by its relative depth
_OPENERS = ("(", "[", "{")
_CLOSERS = (")", "]", "}")
# After these, brackets that reach to the end of the statement only allow wrapping.
_WRAPPING_WORDS = ("=", "return", "if", "elif", "while", "assert", "import", "in", "with", "del")
_NOT_CALLS = (
    *_WRAPPING_WORDS,
    "and",
    "or",
    "not",
    "is",
    "else",
    "yield",
    "await",
    "for",
    "case",
    "lambda",
)
_STRING_PREFIXES = ("b", "f", "r", "t", "u", "br", "rb", "fr", "rf")


class _Bracket(NamedTuple):
    start: int  # its index among the words; 0 if it was opened above them
    commas: list[int]  # the indexes of those directly inside it


def respelt_python(tokens: list[str]) -> list[str]:
    """One case for numbers and string prefixes, and plain strings joined where they adjoin."""
    spelt = ["", ""]  # padded, so that there are always two tokens to look back on
    for token in tokens:
        if token[0].isdigit():
            token = token.lower()
        elif token[0] == '"' and spelt[-1].lower() in _STRING_PREFIXES:
            prefix = "".join(sorted(spelt.pop().lower().replace("u", "")))
            if prefix:
                spelt.append(prefix)
        elif token[0] == '"' and spelt[-1][:1] == '"' and spelt[-2] not in _STRING_PREFIXES:
            token = spelt.pop() + token[1:]
        spelt.append(token)
    return spelt[2:]


def without_optional(language: Language, tokens: list[str], inside_brackets: bool) -> list[str]:
    """Drop the commas, brackets and semicolons that formatters add and remove."""
    code = [n for n, token in enumerate(tokens) if token[0] != "#" or token == "#"]  # no comments
    words = ["", *(tokens[n] for n in code), ""]  # padded, so that each has two neighbours
    optional: set[int] = set()
    after_condition = 0  # a semicolon there is a whole, empty, body
    opened: list[_Bracket] = []
    for n, word in enumerate(words):
        if word in _OPENERS:
            opened.append(_Bracket(n, []))
        elif word == "," and opened:
            opened[-1].commas.append(n)
        elif word in _CLOSERS:
            start, commas = opened.pop() if opened else _Bracket(0, [])
            if words[n - 1] == "," and not _is_one_tuple(language, words, start, commas):
                optional.add(n - 1)
            if start and word == ")" and _only_wraps(language, words, start, n, bool(commas)):
                optional |= {start, n}
            if start and words[start - 1] in ("if", "while", "for"):
                after_condition = n + 1
        elif word == ";" and language is SCRIPT and n != after_condition:
            in_for_header = opened and words[opened[-1].start] == "("
            if not in_for_header:
                optional.add(n)
    if words[-2] == "," and (opened or inside_brackets):
        optional.add(len(words) - 2)
    dropped = {code[n - 1] for n in optional}
    return [token for n, token in enumerate(tokens) if n not in dropped]


def _is_one_tuple(language: Language, words: list[str], start: int, commas: list[int]) -> bool:
    """Whether a bracket's trailing comma is what makes it a tuple, and so is not optional."""
    if len(commas) != 1 or words[start] == "{" or words[start - 1] == "import":
        return False
    lead = words[start - 1]
    is_call_or_index = lead in _CLOSERS or (lead.isidentifier() and lead not in _NOT_CALLS)
    if words[start] == "[":
        return is_call_or_index and language is PYTHON
    return not is_call_or_index and lead not in ("!", ">")


def _only_wraps(
    language: Language, words: list[str], start: int, end: int, has_commas: bool
) -> bool:
    """Whether a pair of round brackets does nothing but allow a line break."""
    lead = words[start - 1]
    following = words[end + 1]
    if language is SCRIPT and end == start + 2 and words[end + 1 : end + 3] == ["=", ">"]:
        return True
    if language is PYTHON and lead == "for" and following == "in":
        return words[end - 1] != ","
    if end == start + 1 or (has_commas and lead not in ("import", "with")):
        return False
    if language is PYTHON:
        is_generator = "for" in words[start:end] and lead in ("=", "return")
        ends = following in ("", ":") or following.startswith(BREAK)
        return lead in _WRAPPING_WORDS and ends and not is_generator
    return lead in ("=", "return") and following in ("", ";", "}")
