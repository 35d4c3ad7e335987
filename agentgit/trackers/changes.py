"""What a sync is asked to do, and what it reports."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agentgit.model.record import Json
from agentgit.planning.nodes import Node
from agentgit.trackers.connection import Connection
from agentgit.trackers.items import Item

NEEDS_A_PERSON = ("conflict", "failed")


class Pick(NamedTuple):
    """Settles the conflicts of one node."""

    node: str
    side: str  # ours or theirs
    field: str = ""  # all of them, if it is empty


class Request(NamedTuple):
    pushes: bool = True
    pulls: bool = True
    dry_run: bool = False
    everything: bool = False  # list every item, and not only those that changed
    pick: Pick | None = None


class Change(NamedTuple):
    """`action` is create, import, push, pull, comment, duplicate, gone, conflict or failed."""

    action: str
    node: Node | None
    item: Item | None
    fields: tuple[str, ...] = ()
    note: str = ""
    ours: str = ""  # of a conflict
    theirs: str = ""

    def as_json(self) -> Json:
        sides = {"ours": self.ours, "theirs": self.theirs} if self.action == "conflict" else {}
        return {
            "action": self.action,
            "node": self.node.label if self.node else None,
            "issue": self.item.ref if self.item else None,
            "fields": self.fields,
            "note": self.note or None,
        } | sides


@dataclass
class Report:
    connection: Connection
    changes: list[Change] = field(default_factory=list)
    pairs: list[tuple[Node, Item]] = field(default_factory=list)
    held_session: str = ""  # set if this sync stored text that is held
    stopped_by: str = ""  # the error that cut it short

    @property
    def needs_a_person(self) -> bool:
        return any(change.action in NEEDS_A_PERSON for change in self.changes)

    def as_json(self) -> Json:
        pairs = [
            {"node": node.label, "id": node.id, "issue": item.ref, "gone": item.gone or None}
            for node, item in self.pairs
        ]
        return {
            "tracker": self.connection._asdict(),
            "changes": [each.as_json() for each in self.changes if each.action != "conflict"],
            "conflicts": [each.as_json() for each in self.changes if each.action == "conflict"],
            "pairs": pairs,
            "error": self.stopped_by or None,
        }
