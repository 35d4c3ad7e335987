"""Checks what someone gives as a node's name, title, body or owner, or as an edge's dates."""

import unicodedata
from collections.abc import Callable

from agentgit.errors import AgentGitError
from agentgit.model.kinds import MAX_SUMMARY
from agentgit.model.times import local_day, parse_bound

MAX_NAME = 100
MAX_OWNER = 200
MAX_STATUS = 40
MAX_BODY = 200_000
_SLUG_LENGTH = 60


def folded_name(typed: str) -> str:
    """Return a name as it is stored and compared, whatever its letter case and Unicode form."""
    return unicodedata.normalize("NFC", typed.strip().lower())


def clean_name(typed: str) -> str:
    name = folded_name(typed)
    is_one_word = all(_is_in_a_word(letter) or letter in "./-" for letter in name)
    if name and not (is_one_word and _is_in_a_word(name[0]) and len(name) <= MAX_NAME):
        raise AgentGitError(
            f"{typed[:MAX_NAME]!r} cannot be a name; use up to {MAX_NAME} letters, digits, "
            f"hyphens, dots and underscores, as in {slug(typed)!r}"
        )
    return name


def slug(text: str) -> str:
    """Return a name made of the first words of `text`."""
    spaced = "".join(letter if _is_in_a_word(letter) else " " for letter in folded_name(text))
    words = "-".join(spaced.split())
    if len(words) > _SLUG_LENGTH:
        words = words[: _SLUG_LENGTH + 1].rsplit("-", 1)[0]
    return words or "node"


def unused_name(text: str, is_taken: Callable[[str], bool]) -> str:
    """Return the slug of `text`, with a number after it if that is taken."""
    name = base = slug(text)
    number = 1
    while is_taken(name):
        number += 1
        name = f"{base}-{number}"
    return name


def _is_in_a_word(letter: str) -> bool:
    """Marks count, since Hindi and Thai write their vowels with them."""
    return letter.isalnum() or letter == "_" or unicodedata.category(letter) in ("Mn", "Mc")


def clean_title(typed: str) -> str:
    title = " ".join(typed.split())
    if not 0 < len(title) <= MAX_SUMMARY:
        raise AgentGitError(
            f"a node needs a title of 1 to {MAX_SUMMARY} characters; put the rest in its body"
        )
    return title


def clean_body(typed: str) -> str:
    if len(typed) > MAX_BODY:
        raise AgentGitError(f"the body is over {MAX_BODY:,} characters; split it among nodes")
    return typed.removeprefix("\ufeff").replace("\r\n", "\n").strip()


def clean_line(typed: str, field: str, most: int) -> str:
    line = " ".join(typed.split())
    if len(line) > most:
        raise AgentGitError(f"the {field} is over {most} characters; shorten it")
    return line


def clean_dates(valid_from: str, valid_until: str) -> tuple[str, str]:
    """Return an edge's first day and the day after its last, as YYYY-MM-DD or empty."""
    first = local_day(parse_bound(valid_from, "--from")) if valid_from else ""
    until = local_day(parse_bound(valid_until, "--until")) if valid_until else ""
    if first and until and until <= first:
        raise AgentGitError(f"the edge would never hold; give an --until later than {first}")
    return first, until
