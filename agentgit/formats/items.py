"""What every importer yields, and lenient ways to read a stranger's JSON."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, NoReturn

from agentgit.errors import AgentGitError
from agentgit.formats.intake import Arrival, composed_arrival, masked
from agentgit.model.encoding import FORMAT_VERSION
from agentgit.model.ids import record_id
from agentgit.model.kinds import MAX_SUMMARY
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import name_slug


class NothingToImportError(AgentGitError):
    """A sound item that holds nothing for us. Any other error of an item's is a failure."""


class Made(NamedTuple):
    arrivals: list[Arrival]
    caveat: str = ""  # what of the item was left behind


class Item(NamedTuple):
    """One thing in a source. `make` is called only if no record here has its `key`."""

    name: str
    make: Callable[[], Made]
    key: str = ""


class Reading(NamedTuple):
    total: int  # roughly, for showing progress
    items: Iterable[Item]


def refused(name: str, problem: AgentGitError) -> Item:
    def make() -> NoReturn:
        raise problem

    return Item(name, make)


def joined(readings: Sequence[Reading]) -> Reading:
    items = (item for reading in readings for item in reading.items)
    return Reading(sum(reading.total for reading in readings), items)


def key_of(*parts: str) -> str:
    return record_id("\0".join(parts).encode(errors="backslashreplace"))[:16]


def translated(workspace: Workspace, source: str, key: str, entries: list[Json]) -> list[Arrival]:
    provenance = {"v": FORMAT_VERSION, "imported_from": source, "import_key": key}
    return [composed_arrival(workspace, provenance | entry) for entry in entries]


def written_by(tool: str, session: str, model: str = "") -> Json:
    """The writer's fields, with a client under the names that its own records would have."""
    runtime = name_slug(tool.encode(errors="replace").decode().lower() or "unknown")
    agent = runtime.removesuffix("-code").removesuffix("-cli")
    model = "" if model == "unknown" else model
    return {"agent": agent, "runtime": runtime, "session": session, "model": model}


def prose(workspace: Workspace, words: str) -> Json:
    """A text's first line as a summary and the rest as detail. A long first line is in both."""
    # Masked before it is cut, since no rule knows half a secret.
    whole: str = masked(workspace, words.replace("\r\n", "\n").strip())
    first, _, rest = whole.partition("\n")
    if len(summary := " ".join(first.split())) <= MAX_SUMMARY:
        return {"summary": summary, "detail": rest.strip("\n")}
    return {"summary": summary[: MAX_SUMMARY - 1] + "…", "detail": whole}


def text(value: Any, *names: str) -> str:
    """The text under a chain of keys, or the empty string."""
    found = member(value, *names)
    return found.strip() if isinstance(found, str) else ""


def listed(value: Any, *names: str) -> list[Any]:
    found = member(value, *names)
    return found if isinstance(found, list) else [] if found is None else [found]


def texts(value: Any, *names: str) -> list[str]:
    return [words for item in listed(value, *names) if (words := text(item))]


def member(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def line_number(value: Any) -> int | None:
    """A number from 1 up, as JSON, a spreadsheet or a person writes it."""
    found = re.fullmatch(r"\s*([0-9]{1,9})(\.0*)?\s*", str(value))
    return (int(found[1]) or None) if found else None


def instant(value: Any, label: str) -> str:
    """An ISO 8601 time with a zone, as records store it."""
    try:
        moment = datetime.fromisoformat(text(value).upper().replace(" UTC", "Z"))
        if moment.tzinfo is None:
            raise AgentGitError(f"its {label} has no time zone")
        return moment.astimezone(UTC).replace(tzinfo=None).isoformat() + "Z"
    except (ValueError, OverflowError):
        raise AgentGitError(f"its {label} is not a time like 2026-03-01T09:00:00Z") from None


def inside_path(path: str) -> str:
    """A path from the top of the repository; empty for one that leads out of it."""
    parts = [part for part in path.replace("\\", "/").split("/") if part != "."]
    outside = {"", "..", "~"}.intersection(parts) or re.search(r"^\w:|[\0\n\ud800-\udfff]", path)
    return "" if outside else "/".join(parts)
