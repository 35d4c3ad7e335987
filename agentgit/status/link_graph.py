"""The graph of links between records: which supersede, answer or depend on which."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import later_first, records_by_id
from agentgit.index.status_queries import linking_to
from agentgit.model.ids import RecordId
from agentgit.model.kinds import LINKS
from agentgit.model.record import LinkRecord, Record, SessionRecord

ENDINGS = ("supersedes", "retires")
RELATIONS = (*LINKS, "retires", "confirms")
_DECIDING_STATUS = (*ENDINGS, "confirms", "contradicts")


class Link(NamedTuple):
    relation: str
    record_id: RecordId  # at its other end


class LinkGraph:
    """The records that `seeds` reach by `relations`, in either direction, up to `most` of them.

    It says what links exist. Whether a link counts at a revision is for `endings_of` to say.
    A debrief cannot hold links, so those of a `link` record count as its debrief's.
    """

    def __init__(
        self,
        index: Index,
        seeds: Iterable[Record],
        relations: Sequence[str] = _DECIDING_STATUS,
        admits: Callable[[Record], bool] = lambda _: True,
        most: int | None = None,
    ) -> None:
        self.records: dict[RecordId, Record] = {}
        self.is_cut_short = False
        # Dicts serve as ordered sets.
        self._outgoing: dict[RecordId, dict[Link, None]] = {}
        self._incoming: dict[RecordId, dict[Link, None]] = {}
        looked_up: set[RecordId] = set()
        level = list(seeds)
        while level := [r for r in level if r.id not in self.records and admits(r)]:
            if most is not None and len(self.records) + len(level) > most:
                level = level[: most - len(self.records)]
                self.is_cut_short = True
            named: set[RecordId] = set()
            for record in level:
                named.update(self._add(record, relations))
            named = {key for key in named if key not in looked_up and key not in self.records}
            looked_up |= named
            later = linking_to(index, (record.id for record in level), [*relations, "source"])
            level = [record for record in later if not isinstance(record, SessionRecord)]
            level += records_by_id(index, named) if named else []

    def _add(self, record: Record, relations: Sequence[str]) -> list[RecordId]:
        """Returns the ids that the record names."""
        self.records[record.id] = record
        holder = record.source if _speaks_for_a_debrief(record) else record.id
        named = [holder]
        for relation in relations:
            for target in record.links.get(relation, ()):
                self._outgoing.setdefault(holder, {})[Link(relation, target)] = None
                self._incoming.setdefault(target, {})[Link(relation, holder)] = None
                named.append(target)
        return named

    @property
    def targets(self) -> list[RecordId]:
        """Every id that something links to."""
        return list(self._incoming)

    def links_of(self, record_id: RecordId) -> list[Link]:
        return list(self._outgoing.get(record_id, ()))

    def later(self, record_id: RecordId, *relations: str) -> list[RecordId]:
        """The records that link to it in one of these ways, oldest first."""
        links = self._incoming.get(record_id)
        if not links:
            return []
        linking = {key for relation, key in links if relation in relations and key in self.records}
        return sorted(linking, key=lambda key: (self.records[key].time, key))

    def with_descendants(
        self, ids: Iterable[RecordId], relation: str, not_beyond: Container[RecordId] = ()
    ) -> set[RecordId]:
        """The ids, the records that link to them in this way, those that link to these, etc."""
        return _reached(ids, lambda key: [] if key in not_beyond else self.later(key, relation))

    def with_ancestors(self, ids: Iterable[RecordId], relation: str) -> set[RecordId]:
        """As `with_descendants`, in the other direction."""

        def earlier(key: RecordId) -> list[RecordId]:
            links = self.links_of(key) if key in self.records else []
            return [link.record_id for link in links if link.relation == relation]

        return _reached(ids, earlier)

    def in_order(self) -> list[Record]:
        """Each record after those that it links to."""
        shown = [record for record in self.records.values() if not _speaks_for_a_debrief(record)]
        shown.sort(key=lambda record: record.time, reverse=True)
        return later_first(shown)[::-1]


def _reached(
    starts: Iterable[RecordId], next_to: Callable[[RecordId], list[RecordId]]
) -> set[RecordId]:
    reached = set(starts)
    pending = list(reached)
    while pending:
        new = set(next_to(pending.pop())) - reached
        reached |= new
        pending += new
    return reached


def _speaks_for_a_debrief(record: Record) -> bool:
    return isinstance(record, LinkRecord) and bool(record.source)
