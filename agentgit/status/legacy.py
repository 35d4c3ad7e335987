"""How a record stands here: whether it is replaced, merged, fresh, or in conflict."""

from __future__ import annotations

from agentgit.index.queries import of_runs, records_by_id, records_where
from agentgit.model.kinds import KINDS
from agentgit.status.links import ENDINGS, Conflict, Web
from agentgit.status.memo import Memo
from agentgit.status.merged import Merges

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from agentgit.index.index import Index
    from agentgit.model.record import Json, Record
    from agentgit.status.legacy_judge import Freshness, Judge

_MOST_OF_A_SESSION = 100
NOT_FOLLOWED = "its lines have changed or moved"


class Standing:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.superseded_by: list[str] = []  # only by work that is merged here
        self.retired_by: list[str] = []
        self.pending: list[str] = []  # what will end it, once that work is merged
        self.conflicts: list[Conflict] = []
        self.merged = True
        self.freshness: Json = {}  # `state`, and why; empty if it has no code to be judged by

    @property
    def ended(self) -> bool:
        return bool(self.superseded_by or self.retired_by)

    @property
    def outdated(self) -> bool:
        return self.freshness.get("state") == "stale" or self._not_followed

    @property
    def _not_followed(self) -> bool:
        return self.freshness.get("reason") == NOT_FOLLOWED

    def labels(self) -> list[str]:
        """Each reason to doubt it, in a few words. None holds a stranger's text."""
        own = self.record.id
        others = {k: None for c in self.conflicts if own in c.rivals for k in c.rivals if k != own}
        labels = [
            f"{text} {' '.join(key[:10] for key in list(keys)[:5])}"
            for text, keys in (
                ("superseded by", self.superseded_by),
                ("retired by", self.retired_by),
                ("in conflict with", others),
                ("unmerged work would replace it:", self.pending),
            )
            if keys
        ]
        if not self.merged:
            labels.append("not merged here")
        elif self._not_followed:
            labels.append(NOT_FOLLOWED)
        elif self.outdated:
            labels.append(f"stale: {self.freshness.get('reason') or 'its code changed'}")
        return labels

    def as_json(self) -> Json:
        listed = {
            "superseded_by": self.superseded_by,
            "retired_by": self.retired_by,
            "unmerged_successors": self.pending,
            "conflicts": [conflict.as_json() for conflict in self.conflicts],
        }
        # A stranger's record must not supply its own verdict.
        ours = (*listed, "state", "reason", "stale_since", "root_cause")
        fields = {k: v for k, v in self.record.as_json().items() if k not in ours}
        return (
            fields
            | self.freshness
            | {"merged": self.merged}
            | {k: v for k, v in listed.items() if v}
        )


class Assessor:
    """Assesses records against the working files, or against `commit`. Call `save` at the end.

    In a long history, only code in the files `followed` is traced to wherever it went.
    """

    def __init__(
        self,
        index: Index,
        commit: str | None = None,
        followed: Callable[[str], bool] = lambda _: False,
        admits: Callable[[Record], bool] = lambda _: True,
    ) -> None:
        self.index, self._followed, self._admits = index, followed, admits
        self.files: Sequence[str] = ()  # those asked about, to which code may have moved
        self.memo = Memo(index, commit)
        self.merges = Merges(self.memo)
        self.save = self.memo.save
        self._judges: dict[bool, Judge] = {}

    def assess(self, records: Sequence[Record]) -> list[Standing]:
        standings = self.by_links(records)
        self.merges.prepare(records)
        for standing in standings:
            self.by_code(standing)
        return standings

    def by_links(self, records: Sequence[Record]) -> list[Standing]:
        """What later records say of each. This is quick."""
        web = Web(self.index, records, admits=self._admits)
        conflicts: dict[str, list[Conflict]] = {}
        for conflict in web.conflicts():
            for key in {*conflict.rivals, conflict.about}:
                conflicts.setdefault(key, []).append(conflict)
        self.merges.prepare(r for r in web.records.values() if web.earlier(r.id, *ENDINGS))
        standings = [Standing(record) for record in records]
        for standing in standings:
            key = standing.record.id
            standing.conflicts = conflicts.get(key, [])
            endings = {"supersedes": standing.superseded_by, "retires": standing.retired_by}
            for how, ended_by in endings.items():
                for later in web.later(key, how):
                    counts = self._ends(web, web.records[later], standing.record)
                    (ended_by if counts else standing.pending).append(later)
        return standings

    def _ends(self, web: Web, later: Record, earlier: Record) -> bool:
        """Only merged work replaces what stands here. Unmerged work may replace its own."""
        if self.is_merged(later):
            return True
        if later.branch == earlier.branch and not self.is_merged(earlier):
            return True
        return any(self.is_merged(web.records[k]) for k in web.descendants(later.id, "supersedes"))

    def by_code(self, standing: Standing) -> None:
        """Add what the code and its history say. This is slow: ask only of what will be shown."""
        record = standing.record
        standing.merged = self.is_merged(record)
        has_code = record.anchors or "depends_on" in record.links
        has_files = self.memo.commit or self.memo.repo.root
        if has_code and has_files and record.kind not in ("change", "task"):
            standing.freshness = self._freshness(record)

    def is_merged(self, record: Record) -> bool:
        if record.kind == "debrief":
            return all(map(self.merges.includes, closers(self.index, record)))
        return self.merges.includes(record)

    def outranking(self, debrief: Record) -> list[Standing]:
        """The records behind a debrief that no longer stand as they did when it was written."""
        behind = summarised_by(self.index, debrief)[-_MOST_OF_A_SESSION:]
        telling = [r for r in behind if r.kind in ("decision", "assumption", "finding")]
        own = {record.id for record in behind}
        found = []
        for standing in self.by_links(telling):
            if own.intersection(standing.superseded_by):
                continue  # the session knew
            heirs = records_by_id(self.index, standing.superseded_by)
            if heirs and all(standing.record.id in r.links.get("confirms", ()) for r in heirs):
                continue
            if not standing.ended and standing.record.kind == "decision":
                self.by_code(standing)
            if standing.ended or standing.conflicts or (standing.merged and standing.outdated):
                found.append(standing)
        return found

    def _freshness(self, record: Record) -> Json:
        memo = self.memo
        follow = any(map(self._followed, record.paths)) or self.memo.history_is_short
        name = f"state {record.id} {follow or self.files}"
        if (known := memo.facts.get(name)) and memo.stamps(known[0]) == known[0]:
            return dict(known[1])
        stamps = memo.stamps([*record.paths, *self.files])
        state, places = self._look(record, follow)
        if "depends_on" not in record.links:
            memo.keep(name, [memo.stamps(places) | stamps, state])
        return state

    def _look(self, record: Record, follow: bool) -> tuple[Json, list[str]]:
        """Its state, and the files that hold its code."""
        from agentgit.status.glance import ABSENT, EDITED, INTACT

        seen = self.memo.glance.at(record, self.files)
        if seen == INTACT and "depends_on" not in record.links:
            return {"state": "fresh"}, []
        if seen == EDITED and not self.memo.history_is_short:
            return {"state": "stale", "reason": "its code changed"}, []
        if follow or seen != ABSENT:
            state = self._judge(record, history=follow)
            if follow or state.state != "stale" or state.places:
                return state.as_json(), [path for path, _ in state.places]
        return {"state": "unmeasured", "reason": NOT_FOLLOWED}, []

    def _judge(self, record: Record, history: bool) -> Freshness:
        from agentgit.status.freshness import Judge

        if history not in self._judges:
            self._judges[history] = Judge(self.memo.tracer(history))
        return self._judges[history].judge(record)


def closers(index: Index, debrief: Record) -> list[Record]:
    """The record with which a debrief closed its session. It says where that session stood."""
    naming = "r.n IN (SELECT n FROM links WHERE target = ? AND rel = 'source')"
    return records_where(index, f"{naming} AND +r.kind = 'session' LIMIT 1", [debrief.id])


def summarised_by(index: Index, debrief: Record) -> list[Record]:
    """The journal entries of the run that a debrief closed, oldest first."""
    runs: Collection[str] = [
        closer.field_text(name) for closer in closers(index, debrief) for name in ("run", "follows")
    ]
    return [record for record in of_runs(index, runs) if record.kind in KINDS]
