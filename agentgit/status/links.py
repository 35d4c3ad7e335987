"""The web of links around some records: threads, what replaced what, and conflicts."""

from __future__ import annotations

from agentgit.index.queries import EACH, each, later_first, records_by_id, records_where
from agentgit.model.kinds import KINDS, LINKS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from agentgit.index.index import Index
    from agentgit.model.record import Json, Record

ENDINGS = ("supersedes", "retires")
RELATIONS = (*LINKS, "retires", "confirms")
_DISPUTES = (*ENDINGS, "confirms", "contradicts")
# An answer closes a question or a risk.
UNANSWERED = """(r.kind NOT IN ('question', 'risk') OR NOT EXISTS (SELECT 1 FROM links l
    JOIN records a USING (n) WHERE l.target = r.id AND l.rel = 'answers'))"""


class Conflict:
    """Records that all stand, though they replace one record differently or contradict."""

    def __init__(self, cause: str, about: str, rivals: Iterable[str]) -> None:
        self.cause, self.about, self.rivals = cause, about, sorted(rivals)

    def as_json(self) -> Json:
        return {"cause": self.cause, "about": self.about, "records": self.rivals}

    def __str__(self) -> str:
        names = " and ".join(key[:10] for key in self.rivals)
        if self.cause == "contradicts":
            return f"{names} contradict each other"
        return f"{names} supersede {self.about[:10]} differently"

    @property
    def remedy(self) -> str:
        return "write a record with " + " ".join(f"--supersedes {k[:10]}" for k in self.rivals)


class Web:
    """Everything that `seeds` reach by `relations`, in either direction.

    A debrief cannot hold links, so those of a `link` record count as its source's.
    """

    def __init__(
        self,
        index: Index,
        seeds: Iterable[Record],
        relations: Sequence[str] = _DISPUTES,
        admits: Callable[[Record], bool] = lambda _: True,
        most: int | None = None,
    ) -> None:
        self.records: dict[str, Record] = {}
        self._earlier: dict[str, dict[tuple[str, str], None]] = {}
        self._later: dict[str, dict[tuple[str, str], None]] = {}
        self.is_cut_short = False
        linking = f"r.n IN (SELECT n FROM links WHERE target IN {EACH} AND rel IN {EACH})"
        asked: set[str] = set()
        level = list(seeds)
        while level := [r for r in level if r.id not in self.records and admits(r)]:
            if most is not None and len(self.records) + len(level) > most:
                level, self.is_cut_short = level[: most - len(self.records)], True
            named = {key for record in level for key in self._add(record, relations)}
            named -= asked | self.records.keys()
            asked |= named
            ids = each(record.id for record in level)
            found = records_where(index, linking, [ids, each([*relations, "source"])])
            level = [r for r in found if r.kind != "session"] + records_by_id(index, named)

    def _add(self, record: Record, relations: Sequence[str]) -> list[str]:
        self.records[record.id] = record
        holder = (record.kind == "link" and record.source) or record.id
        named = [holder]
        for how in relations:
            for target in record.links.get(how, ()):
                self._earlier.setdefault(holder, {})[how, target] = None
                self._later.setdefault(target, {})[how, holder] = None
                named.append(target)
        return named

    def earlier(self, key: str, *relations: str) -> list[str]:
        return list(dict.fromkeys(k for how, k in self._earlier.get(key, ()) if how in relations))

    def later(self, key: str, *relations: str) -> list[str]:
        found = (k for how, k in self._later.get(key, ()) if how in relations)
        return list(dict.fromkeys(k for k in found if k in self.records))

    def links_of(self, key: str) -> list[tuple[str, str]]:
        return list(self._earlier.get(key, ()))

    def descendants(self, key: str, *relations: str) -> list[str]:
        return _reach(key, lambda at: self.later(at, *relations))

    def in_order(self) -> list[Record]:
        """Each after those that it links to."""
        shown = [r for r in self.records.values() if not (r.kind == "link" and r.source)]
        return later_first(sorted(shown, key=lambda r: r.time, reverse=True))[::-1]

    def conflicts(self) -> list[Conflict]:
        found: dict[tuple[str, ...], Conflict] = {}
        for key in self._later:
            disputes = []
            if len(self.later(key, "supersedes")) > 1:
                disputes.append(Conflict("supersedes", key, self._standing(key, "supersedes")))
            for other in self.later(key, "contradicts") if key in self.records else ():
                sides = [self._standing(side, "confirms") for side in (key, other)]
                if all(sides):
                    disputes.append(Conflict("contradicts", key, {*sides[0], *sides[1]}))
            for dispute in disputes:
                if len({self._meaning(rival) for rival in dispute.rivals}) > 1:
                    found.setdefault(tuple(dispute.rivals), dispute)
        return list(found.values())

    def _standing(self, key: str, relation: str) -> list[str]:
        """Of a record and its successors by `relation`, those that nothing has ended."""
        line = [key, *self.descendants(key, relation)]
        return [k for k in line if k in self.records and not self.later(k, *ENDINGS)]

    def _meaning(self, key: str) -> str:
        """Equal for records that say the same, as two confirmations of one record do."""
        record = self.records[key]
        own = [field.name for field in KINDS.get(record.kind, ())]
        return repr([record.fields.get(name) for name in ("kind", "summary", "body", *own)])


def _reach(start: str, step: Callable[[str], list[str]]) -> list[str]:
    reached, seen = [start], {start}
    for key in reached:
        new = [other for other in step(key) if other not in seen]
        seen.update(new)
        reached += new
    return reached[1:]


def all_conflicts(index: Index) -> list[Conflict]:
    forked = """SELECT target FROM links WHERE rel IN ('supersedes', 'contradicts')
        GROUP BY target HAVING count(*) > 1 OR min(rel) = 'contradicts'"""
    rivals = f"""r.n IN (SELECT n FROM links WHERE target IN ({forked})
        AND rel IN ('supersedes', 'contradicts'))"""
    return Web(index, records_where(index, rivals)).conflicts()
