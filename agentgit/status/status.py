"""`status_of`: the one function that says whether a record still holds."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.index.queries import records_by_id
from agentgit.model.derived import REVERT
from agentgit.model.ids import RecordId, short_id
from agentgit.model.record import ChangeRecord, DeadEndRecord, Json, Record, TaskRecord
from agentgit.status.code_check import CodeCheck
from agentgit.status.conflicts import Conflict
from agentgit.status.endings import endings_of
from agentgit.status.freshness import Freshness
from agentgit.status.merged_work import MergedWork
from agentgit.status.view import RevisionView
from agentgit.tracking.placement import STALE

MAX_DEPENDENCY_DEPTH = 100
_MOST_IDS_IN_A_LABEL = 5
_VERDICT_FIELDS = {"state", "reason", "stale_since", "root_cause", "merged", "conflicts"}
_VERDICT_FIELDS |= {"superseded_by", "retired_by", "unmerged_successors"}


class Status(NamedTuple):
    """How a record stands at one revision."""

    record: Record
    freshness: Freshness | None  # None if it has no code to be judged by
    merged: bool | None  # whether its work is in this history; None if that was not asked
    superseded_by: list[RecordId]
    retired_by: list[RecordId]
    unmerged_successors: list[RecordId]  # they will end it once their work is merged
    conflicts: list[Conflict]

    @property
    def ended(self) -> bool:
        return bool(self.superseded_by or self.retired_by)

    @property
    def is_stale(self) -> bool:
        return self.freshness is not None and self.freshness.state == STALE

    @property
    def is_outdated(self) -> bool:
        """Stale, as people are told. A dead end's code is meant to be gone."""
        return self.is_stale and not isinstance(self.record, DeadEndRecord)

    @property
    def awaits_merge(self) -> bool:
        """Not merged here, as people are told. A dead end stands even if its branch was dropped."""
        return self.merged is False and not isinstance(self.record, DeadEndRecord)

    def labels(self) -> list[str]:
        """Each reason to doubt it, in a few words."""
        labels = []
        for text, ids in (
            ("superseded by", self.superseded_by),
            ("retired by", self.retired_by),
            ("in conflict with", self._rivals()),
            ("unmerged work would replace it:", self.unmerged_successors),
        ):
            if ids:
                labels.append(f"{text} {' '.join(map(short_id, ids[:_MOST_IDS_IN_A_LABEL]))}")
        if self.awaits_merge:
            labels.append("not merged here")
        elif self.freshness and self.is_outdated:
            labels.append(f"stale: {self.freshness.reason or 'its code changed'}")
        return labels

    def as_json(self) -> Json:
        """The record with its verdict. No stored field can pass for part of the verdict."""
        stored = self.record.as_json()
        fields = {name: value for name, value in stored.items() if name not in _VERDICT_FIELDS}
        return fields | self.verdict_as_json()

    def verdict_as_json(self) -> Json:
        fields = self.freshness.as_json() if self.freshness else {}
        if self.merged is not None:
            fields["merged"] = self.merged
        lists = {
            "superseded_by": self.superseded_by,
            "retired_by": self.retired_by,
            "unmerged_successors": self.unmerged_successors,
            "conflicts": [conflict.as_json() for conflict in self.conflicts],
        }
        return fields | {name: values for name, values in lists.items() if values}

    def _rivals(self) -> list[RecordId]:
        own = self.record.id
        rivals = (key for each in self.conflicts if own in each.rivals for key in each.rivals)
        return [key for key in dict.fromkeys(rivals) if key != own]


def status_of(
    view: RevisionView, records: Sequence[Record], ask_merged: bool = True
) -> list[Status]:
    """The status of each record, in the same order. Many at once cost less than one by one.

    Whether a record's own work is merged takes a few queries, so a caller that shows thousands
    may leave `ask_merged` off. Nothing else in the verdict changes with it.
    """
    freshness = _freshness_of(view, [record for record in records if _has_code(view, record)])
    merged_work = MergedWork(view)
    if ask_merged:
        merged_work.prepare(records)
    return [
        Status(
            endings.record,
            freshness.get(endings.record.id),
            merged_work.includes(endings.record) if ask_merged else None,
            endings.superseded_by,
            endings.retired_by,
            endings.unmerged_successors,
            endings.conflicts,
        )
        for endings in endings_of(view, records)
    ]


def _has_code(view: RevisionView, record: Record) -> bool:
    has_files = view.commit or view.revision.overlay
    if not has_files or isinstance(record, ChangeRecord | TaskRecord):
        return False
    return bool(record.paths) or "depends_on" in record.links


def _freshness_of(view: RevisionView, records: list[Record]) -> dict[RecordId, Freshness]:
    code_check = CodeCheck(view)
    verdicts = code_check.check(records)
    for record in records:
        own = verdicts[record.id]
        if record.derived and record.derived.source == REVERT:
            reverted = Freshness(STALE, "its code was reverted", record.derived.commit)
            verdicts[record.id] = reverted._replace(places=own.places, landed=True)
        elif own.state != STALE and "depends_on" in record.links:
            verdicts[record.id] = _with_dependencies(view, code_check, record, own)
    return verdicts


def _with_dependencies(
    view: RevisionView, code_check: CodeCheck, record: Record, own: Freshness
) -> Freshness:
    """Stale as well if something that it depends on is stale."""
    seen = {record.id}
    level = record.links["depends_on"]
    for _ in range(MAX_DEPENDENCY_DEPTH):
        needed = records_by_id(view.index, set(level) - seen)
        if not needed:
            break
        seen.update(level)
        level = []
        for endings in endings_of(view, needed):
            dependency = endings.record
            successors = records_by_id(view.index, endings.superseded_by)
            confirmations = [
                r.id for r in successors if dependency.id in r.links.get("confirms", ())
            ]
            if confirmations:  # they say the same of the code as it is now
                level += confirmations
                continue
            verdict = code_check.check([dependency])[dependency.id]
            if verdict.state == STALE:
                return own._replace(
                    state=STALE,
                    reason=f"it depends on {dependency.short_id}, which is stale",
                    stale_since=verdict.stale_since,
                    root_cause=dependency.id,
                )
            level += dependency.links.get("depends_on", [])
    return own
