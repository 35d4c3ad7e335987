"""An edge of the planning graph, and which edges hold on a day.

An edge is stored once, as a `link` record between two ids. Changing its dates or removing it is a
later version, which names by `after` the versions that its writer saw.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgit.index.queries import records_by_id
from agentgit.model.ids import RecordId
from agentgit.model.pulled import without_overtaken
from agentgit.model.record import Record
from agentgit.model.times import today
from agentgit.planning.node_fields import latest_versions
from agentgit.status.view import RevisionView

EdgeKey = tuple[RecordId, str, RecordId]


class Edge(NamedTuple):
    """An edge as seen from `source`. It holds from `valid_from` to the day before `valid_until`."""

    source: RecordId
    type: str
    target: RecordId
    reverse: str  # its type as seen from the target
    record: Record  # the one that says so
    valid_from: str = ""
    valid_until: str = ""
    note: str = ""

    @property
    def key(self) -> EdgeKey:
        return self.source, self.type, self.target

    @property
    def is_dated(self) -> bool:
        return bool(self.valid_from or self.valid_until)

    def turned(self) -> "Edge":
        """Return the same edge as seen from its target."""
        return Edge(self.target, self.reverse, self.source, self.type, *self[4:])

    def holds_on(self, day: str) -> bool:
        return self.valid_from <= day and (not self.valid_until or day < self.valid_until)


def versions_by_edge(records: Iterable[Record]) -> dict[EdgeKey, list[Record]]:
    """Group the versions of stored edges. A record that is not a whole edge is passed over."""
    versions: dict[EdgeKey, list[Record]] = {}
    for record in records:
        sources = record.links.get("from")
        targets = record.links.get("to")
        name = record.field_text("edge")
        reverse = record.field_text("reverse")
        if sources and targets and name and reverse:
            ends = [sources[0], targets[0]]
            if name == reverse:  # it is the same edge either way round
                ends.sort()
            versions.setdefault((ends[0], name, ends[1]), []).append(record)
    return versions


def standing_edge(key: EdgeKey, versions: Sequence[Record]) -> Edge | None:
    """Return what an edge's versions come to. Linking outranks an unlinking that did not see it."""
    latest = versions
    if len(versions) > 1:
        latest = without_overtaken(latest_versions(versions), versions, "removed")
    linking = [version for version in latest if version.fields.get("removed") is not True]
    if not linking:
        return None
    record = linking[-1]
    text = record.field_text
    dates = text("valid_from"), text("valid_until")
    return Edge(*key, text("reverse"), record, *dates, record.detail)


def edges_in_force(
    view: RevisionView, stored: Iterable[Record], implied: Iterable[Edge], day: str = ""
) -> list[Edge]:
    """Return the edges that hold today, or on `day`."""
    day = day or today()
    return [edge for edge in known_edges(view, stored, implied) if edge.holds_on(day)]


def known_edges(
    view: RevisionView, stored: Iterable[Record], implied: Iterable[Edge]
) -> list[Edge]:
    """Return the edges whatever their dates. A stored version overrides an `implied` edge.

    In a view of the past, an edge with dates goes by its dates, whenever it was written. One
    without goes by when it was written, unless both its ends are newer than the view as well.
    """
    edges: dict[EdgeKey, Edge | None] = {edge.key: edge for edge in implied}
    for key, versions in versions_by_edge(stored).items():
        now = standing_edge(key, versions)
        admitted = list(filter(view.admits, versions))
        if (now and now.is_dated) or len(admitted) == len(versions):
            edges[key] = now
        elif admitted:
            edges[key] = standing_edge(key, admitted)
        else:
            edges.setdefault(key, now)
    found = [edge for edge in edges.values() if edge]
    later = {edge.key for edge in found if not edge.is_dated and not view.admits(edge.record)}
    if not later:
        return found
    ends = records_by_id(view.index, {end for key in later for end in (key[0], key[2])})
    existed = {record.id for record in ends if view.admits(record)}
    return [e for e in found if e.key not in later or existed.isdisjoint((e.source, e.target))]
