"""What the reader of every import format returns: a source, made of items."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple, NoReturn

from agentgit.errors import AgentGitError
from agentgit.formats.sanitize_imports import IncomingRecord
from agentgit.model.ids import record_id


class NothingToImportError(AgentGitError):
    """The item is sound, but holds nothing to import. Any other error means that it failed."""


class Converted(NamedTuple):
    """The records that one item became."""

    records: list[IncomingRecord]
    caveat: str = ""  # what part of the item was left out


class Item(NamedTuple):
    """One note, line or file of a source. It is not converted if a record here has its `key`."""

    name: str
    convert: Callable[[], Converted]
    key: str = ""


class Source(NamedTuple):
    estimated_items: int  # for showing progress
    items: Iterable[Item]


def refused_item(name: str, error: AgentGitError) -> Item:
    """Returns an item whose conversion raises `error`."""

    def convert() -> NoReturn:
        raise error

    return Item(name, convert)


def join_sources(sources: Sequence[Source]) -> Source:
    items = chain.from_iterable(source.items for source in sources)
    return Source(sum(source.estimated_items for source in sources), items)


def key_of(*parts: str) -> str:
    """Returns a short hash that names the same thing in every clone."""
    return record_id("\0".join(parts).encode(errors="backslashreplace"))[:16]
