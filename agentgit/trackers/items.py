"""What the sync knows of any tracker: its issues and projects as items, and what it can do."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

from agentgit.errors import AgentGitError

MARKER_LENGTH = 24  # so much of a node's id stands in the item that was made from it
TWIN = "twin"  # the marker of an issue that was closed as a second copy


class RefusedError(AgentGitError):
    """The tracker refused one request. Others may still succeed."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class Item(NamedTuple):
    """An issue, or a project in Linear."""

    id: str
    ref: str = ""  # as people name it: #12 or ENG-12
    title: str = ""
    body: str = ""
    status: str = "todo"  # todo, started, done or dropped
    owner: str = ""
    parent: str = ""  # an item's id
    blockers: tuple[str, ...] = ()
    updated: str = ""  # by the tracker's clock, as YYYY-MM-DDTHH:MM:SS.ffffffZ
    marker: str = ""  # the start of the id of the node that it was made from
    author: str = ""  # empty where a marker needs no author to vouch for it
    node_type: str = "task"  # what it becomes if it is imported; empty if it must not be
    project: str = ""  # Linear's, which a sub-issue takes from its parent
    database_id: int = 0  # GitHub's, by which it links issues
    gone: str = ""  # archived, moved or deleted

    @property
    def is_reachable(self) -> bool:
        """Whether it can still be read from. An archived one can, but takes no changes."""
        return self.gone in ("", "archived")


def sortable_time(text: str) -> str:
    """A tracker's time as `Item.updated` holds it."""
    return datetime.fromisoformat(text).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class Draft(NamedTuple):
    """What a new item is made from."""

    node_type: str
    marker: str
    title: str
    body: str
    parent: Item | None


class Tracker(Protocol):
    """One team in Linear, or one repository on GitHub or Gitea."""

    node_types: tuple[str, ...]  # those that it has a place for
    folded_statuses: Mapping[str, str]  # each status that it lacks, and the one that stands in

    def check(self) -> None:
        """Raise unless the token reaches the team or repository."""

    def changed_since(self, time: str, known: Mapping[str, Item]) -> Iterator[Item]:
        """The items in scope that changed at or after `time`; all of them, if it is empty."""

    def read(self, item_id: str) -> Item:
        """An item as it is now, even if it is gone."""

    def create(self, draft: Draft) -> tuple[Item, bool]:
        """The draft's item, and whether it is new."""

    def update(self, item: Item, changes: Mapping[str, str]) -> Item:
        """Set any of title, body, status and owner. The owner comes from `find_user`."""

    def set_parent(self, item: Item, parent: Item | None) -> Item: ...

    def set_blocker(self, item: Item, blocker: Item, blocks: bool) -> None: ...

    def find_user(self, owner: str) -> str | None:
        """The account that a name or an email address stands for."""

    def is_by_team(self, item: Item) -> bool:
        """Whether its marker can be believed. Anyone can open an issue in a public repository."""

    def close_twin(self, twin: Item, original: Item) -> Item: ...

    def put_comment(self, item: Item, name: str, text: str) -> None:
        """Add a comment, unless one of that name is there."""

    def now(self) -> float:
        """The tracker's clock at its last reply, in seconds since 1970."""

    def wait_for_clock(self, newest: str) -> None:
        """Return once a further change would get a later time than `newest`."""
