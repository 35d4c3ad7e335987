"""Checks what someone gives as a node's name, title, body or owner, or as an edge's dates."""

import re
import unicodedata

from agentgit.errors import AgentGitError
from agentgit.model.kinds import MAX_SUMMARY
from agentgit.model.times import local_day, parse_bound

MAX_NAME = 100
MAX_OWNER = 200
MAX_STATUS = 40
MAX_BODY = 200_000
_SLUG_LENGTH = 60


def clean_name(typed: str) -> str:
    name = unicodedata.normalize("NFC", typed.strip().lower())
    if name and not (len(name) <= MAX_NAME and re.fullmatch(r"\w[\w./-]*", name)):
        raise AgentGitError(
            f"{typed[:MAX_NAME]!r} cannot be a name; use up to {MAX_NAME} letters, digits, "
            f"hyphens, dots and underscores, as in {slug(typed)!r}"
        )
    return name


def slug(text: str) -> str:
    """Return a name made of the first words of `text`."""
    words = "-".join(re.findall(r"\w+", unicodedata.normalize("NFC", text.lower())))
    if len(words) > _SLUG_LENGTH:
        words = words[: _SLUG_LENGTH + 1].rsplit("-", 1)[0]
    return words or "node"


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
