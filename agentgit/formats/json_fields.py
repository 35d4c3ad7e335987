"""Reads fields from another tool's JSON, where any of them may be missing or of the wrong type."""

import re
from datetime import UTC, datetime
from typing import Any

from agentgit.errors import AgentGitError
from agentgit.model.ids import RepoPath

_WHOLE_NUMBER = re.compile(r"\s*([0-9]{1,9})(\.0*)?\s*")
_DRIVE_OR_FORBIDDEN = re.compile(r"^\w:|[\0\n\ud800-\udfff]")


def value_at(value: Any, *keys: str) -> Any:
    """Returns what lies under a chain of keys, or None."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_at(value: Any, *keys: str) -> str:
    """Returns the text under a chain of keys, or the empty string."""
    found = value_at(value, *keys)
    return found.strip() if isinstance(found, str) else ""


def list_at(value: Any, *keys: str) -> list[Any]:
    """Returns the list under a chain of keys. A lone value counts as a list of one."""
    found = value_at(value, *keys)
    if found is None:
        return []
    return found if isinstance(found, list) else [found]


def texts_at(value: Any, *keys: str) -> list[str]:
    """Returns the members of a list that are text, and not blank."""
    texts = [text_at(member) for member in list_at(value, *keys)]
    return [text for text in texts if text]


def line_number(value: Any) -> int | None:
    """Reads a number from 1 up, as JSON, a spreadsheet or a person writes it."""
    found = _WHOLE_NUMBER.fullmatch(str(value))
    if not found:
        return None
    return int(found[1]) or None


def utc_time(value: Any, field_name: str) -> str:
    """Reads an ISO 8601 time with a zone, and returns it as records store it."""
    try:
        moment = datetime.fromisoformat(text_at(value).upper().replace(" UTC", "Z"))
        if moment.tzinfo is None:
            raise AgentGitError(f"its {field_name} has no time zone")
        return moment.astimezone(UTC).replace(tzinfo=None).isoformat() + "Z"
    except (ValueError, OverflowError):
        raise AgentGitError(f"its {field_name} is not a time like 2026-03-01T09:00:00Z") from None


def repo_path(path: str) -> RepoPath:
    """Returns the path from the top of the repository, or "" for one that leads out of it."""
    parts = [part for part in path.replace("\\", "/").split("/") if part != "."]
    if {"", "..", "~"}.intersection(parts) or _DRIVE_OR_FORBIDDEN.search(path):
        return RepoPath("")
    return RepoPath("/".join(parts))
