"""The brief: what an agent should know before it starts, within a budget of tokens."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.brief_queries import Candidates
from agentgit.index.index import Index, Progress
from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.record import DebriefRecord, DecisionRecord, Json, Record
from agentgit.model.token_count import tokens
from agentgit.planning.nodes import Node
from agentgit.planning.tasks import Task
from agentgit.recall.brief_lines import (
    PREFACE,
    SEVERITIES,
    entry_line,
    footer_line,
    handoff_excerpt,
    handoff_heading,
    lacks_a_reason,
    severity_of,
    task_detail_line,
    task_line,
    unlabelled_line,
)
from agentgit.recall.relevant_records import BRIEF_KINDS, REQUIREMENT, RelevantRecords
from agentgit.status.debriefs import outranking_records
from agentgit.status.endings import endings_of
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView

DEFAULT_BUDGET = 1000
LEAST_BUDGET = 20
_UNMERGED = "unmerged"
_TITLES = {
    REQUIREMENT: "Requirements:",
    "dead_end": "Dead ends:",
    "decision": "Standing decisions:",
    "question": "Open questions:",
    "risk": "Risks:",
    "assumption": "Assumptions:",
    "finding": "Findings:",
    _UNMERGED: "Proposed, or decided in work that is not merged here:",
}
_NOTHING = "No record bears on this work."
_HANDOFF_SHARE = 0.35  # of the room, which the records may not take from it
_TASK_DETAIL_SHARE = 0.3
_PLAN_SHARE = 0.3
_SHORTEST_ENTRY = 30  # tokens
_MOST_OUTRANKING = 3
_NAMING_FIELDS = ("id", "kind", "summary", "state", "merged", "conflicts")


class Handoff(NamedTuple):
    """The debrief that hands the work over."""

    debrief: DebriefRecord
    status: Status
    chosen_by: str
    heading: list[str]


class Brief(NamedTuple):
    """`text` is for a prompt. The other fields say what it holds."""

    text: str
    budget: int
    task: Task | None
    records: list[Status]
    handoff: Handoff | None
    left_out: int  # it may count some that are too old to have been checked
    sections: dict[str, list[Status]]  # the same records, under their titles
    caveat: str  # why it may be partial
    plan: list[tuple[str, Node]]  # what the work is part of, each with the words that introduce it

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.handoff or self.task or self.left_out)

    def as_json(self) -> Json:
        """The records are named and not repeated, so this is little longer than the text."""
        handoff = None
        if self.handoff:
            handoff = _named(self.handoff.status) | {"chosen_by": self.handoff.chosen_by}
        return {
            "text": self.text,
            "tokens": tokens(self.text),
            "budget": self.budget,
            "task": self.task.id if self.task else None,
            "handoff": handoff,
            "records": [_named(status) for status in self.records],
            "left_out": self.left_out,
        }


def brief(
    index: Index,
    paths: Sequence[RepoPath] = (),
    task: str = "",
    budget: int = DEFAULT_BUDGET,
    progress: Progress = None,
    unasked: bool = False,
) -> Brief:
    """The brief for some files and a task, which is an id, a ticket or the work in words.

    One that comes `unasked` leaves out what history says about other code.
    """
    if budget < LEAST_BUDGET:
        raise AgentGitError(f"a budget of {budget} holds nothing; give {LEAST_BUDGET} or more")
    with RevisionView(index) as view:
        relevant = RelevantRecords(view, paths, task.strip(), progress)
        return _compose(view, relevant, budget, unasked)


def _compose(view: RevisionView, relevant: RelevantRecords, budget: int, unasked: bool) -> Brief:
    """First come the task and its plan, then the records; the handoff has what room is left."""
    standing, unread = _standing_records(view, relevant, budget // _SHORTEST_ENTRY + 10)
    handoff = _choose_handoff(view, relevant)
    total = len(standing) + unread + bool(handoff)
    if unasked:
        standing = [record for record in standing if not relevant.is_background(record)]
    preface = PREFACE
    if caveat := view.index.caveat or "":
        preface += f" Partial: {caveat}."
    room = budget - tokens(preface) - tokens(footer_line(total, is_upper_bound=True))
    lines = []

    task = relevant.task
    if task and tokens(task_line(task)) <= room:
        lines.append(task_line(task))
        if detail := task_detail_line(task, int((room - _cost(lines)) * _TASK_DETAIL_SHARE)):
            lines.append(detail)
        room -= _cost(lines)
    else:
        task = None
    if plan_lines := relevant.plan.lines(int(room * _PLAN_SHARE)):
        lines += plan_lines
        room -= _cost(plan_lines)

    sections = _Sections(relevant, room - _room_kept_for(handoff, room))
    sections.fill(view, standing)
    lines += sections.lines()
    room -= _cost(sections.lines())

    if handoff and (excerpt := handoff_excerpt(handoff.debrief, room - _cost(handoff.heading))):
        lines += [*handoff.heading, excerpt]
    else:
        handoff = None

    left_out = total - len(sections.shown) - bool(handoff)
    if lines and left_out:
        lines.append(footer_line(left_out, is_upper_bound=unread > 0))
    if lines:
        text = "\n".join([preface, *lines])
    else:
        text = f"Left out: {total}. Raise --budget." if total else _NOTHING
    plan = relevant.plan.nodes[: len(plan_lines)]
    by_title = sections.by_title()
    return Brief(text, budget, task, sections.shown, handoff, left_out, by_title, caveat, plan)


def _standing_records(view: RevisionView, relevant: RelevantRecords, most: int) -> Candidates:
    """The records that nothing has ended: the nearest to the work first, each kind in turn."""
    by_kind = [_standing_of_kind(view, relevant, kind, most) for kind in relevant.kinds]
    in_turn: dict[RecordId, Record] = {}
    for one_of_each in zip_longest(*(candidates.records for candidates in by_kind)):
        in_turn |= {record.id: record for record in one_of_each if record}
    nearest_first = sorted(in_turn.values(), key=relevant.distance)
    return Candidates(nearest_first, sum(candidates.unread for candidates in by_kind))


def _standing_of_kind(
    view: RevisionView, relevant: RelevantRecords, kind: str, most: int
) -> Candidates:
    """Those in conflict come first, then the worst risks. A revert with no reason comes last."""
    depth = most
    while True:  # records that have ended must not crowd out those that stand
        records, unread = relevant.candidates(kind, depth)
        standing = [endings for endings in endings_of(view, records) if not endings.ended]
        if not unread or 2 * len(standing) >= most:
            break
        depth *= 4
    standing.sort(key=lambda each: lacks_a_reason(each.record))
    standing.sort(key=lambda each: (not each.conflicts, SEVERITIES.index(severity_of(each.record))))
    return Candidates([endings.record for endings in standing], unread)


class _Sections:
    """The lines for as many records as fit in `room` tokens, under their sections' titles."""

    def __init__(self, relevant: RelevantRecords, room: int) -> None:
        self.shown: list[Status] = []
        self._relevant = relevant
        self._room = room
        self._lines_by_section: dict[str, list[str]] = {section: [] for section in _TITLES}

    def fill(self, view: RevisionView, records: list[Record]) -> None:
        """Judging a record's code is slow, so that is done only once it is likely to fit.

        Decisions that do not stand here get what room the rest leave.
        """
        judged = {each.record.id: each for each in status_of(view, self._likely_to_fit(records))}
        unmerged: list[Status] = []
        misses = 0
        for record in records:
            if self._room < _SHORTEST_ENTRY or misses > len(BRIEF_KINDS):
                break
            if tokens(unlabelled_line(record, terse=True)) > self._room:
                misses += 1
                continue
            status = judged.get(record.id) or status_of(view, [record])[0]
            if self._section_of(status) == _UNMERGED:
                unmerged.append(status)
            elif not self._add(status):
                misses += 1
        for status in unmerged:
            self._add(status)

    def lines(self) -> list[str]:
        return [line for lines in self._lines_by_section.values() for line in lines]

    def by_title(self) -> dict[str, list[Status]]:
        sections: dict[str, list[Status]] = {title: [] for title in _TITLES.values()}
        for status in self.shown:
            sections[_TITLES[self._section_of(status)]].append(status)
        return sections

    def _likely_to_fit(self, records: list[Record]) -> list[Record]:
        room = self._room
        for count, record in enumerate(records):
            room -= tokens(unlabelled_line(record, terse=False))
            if room < 0:
                return records[:count]
        return records

    def _add(self, status: Status) -> bool:
        name = self._section_of(status)
        section = self._lines_by_section[name]
        title = [] if section else [_TITLES[name]]
        for terse in (False, True):
            lines = [*title, entry_line(status, terse)]
            cost = _cost(lines)
            if cost <= self._room:
                section += lines
                self.shown.append(status)
                self._room -= cost
                return True
        return False

    def _section_of(self, status: Status) -> str:
        record = status.record
        is_proposed = record.field_text("status") in ("proposed", "discussing")
        if isinstance(record, DecisionRecord) and (is_proposed or not status.merged):
            return _UNMERGED
        return REQUIREMENT if self._relevant.is_requirement(record) else record.kind


def _choose_handoff(view: RevisionView, relevant: RelevantRecords) -> Handoff | None:
    for chosen_by, debriefs in relevant.handoffs():
        for debrief, endings in zip(debriefs, endings_of(view, debriefs), strict=True):
            if endings.ended:
                continue
            (status,) = status_of(view, [debrief])
            outranking = outranking_records(view, debrief)[:_MOST_OUTRANKING]
            heading = handoff_heading(status, chosen_by, outranking)
            return Handoff(debrief, status, chosen_by, heading)
    return None


def _room_kept_for(handoff: Handoff | None, room: int) -> int:
    if not handoff:
        return 0
    whole = _cost([*handoff.heading, handoff_excerpt(handoff.debrief, room)])
    return min(whole, int(room * _HANDOFF_SHARE))


def _cost(lines: list[str]) -> int:
    return tokens("\n".join(lines))


def _named(status: Status) -> Json:
    whole = status.as_json()
    return {name: whole[name] for name in _NAMING_FIELDS if name in whole}
