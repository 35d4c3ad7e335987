"""Finds the earlier records that a range of commits supersedes, retires or confirms.

A retirement is anchored to no code, and often has no session, so several signs tie it to a change.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from agentgit.blame.touched_reasons import on_changed_lines
from agentgit.git.reachability import author_times, commits_in
from agentgit.index.queries import records_by_id
from agentgit.model.ids import RecordId
from agentgit.model.kinds import KINDS
from agentgit.model.record import Json, Record
from agentgit.model.times import stamp
from agentgit.status.endings import endings_of
from agentgit.status.merged_work import MergedWork
from agentgit.status.view import RevisionView
from agentgit.tracking.revision import Revision

Act = Literal["retired", "superseded", "confirmed"]
ACTS: tuple[Act, ...] = ("retired", "superseded", "confirmed")

_MOST_OF_A_BRANCH = 500  # on a trunk, every ending that was ever written names the branch


class Overturned(NamedTuple):
    """An earlier record, and the one that ends it or anchors it anew."""

    act: Act
    record: Record
    by: Record

    def as_json(self) -> Json:
        return self.record.as_json() | {"by": self.by.as_json()}


class Change:
    """A range of commits, from `old` to the revision of `view`."""

    def __init__(self, view: RevisionView, old: Revision, revisions: Sequence[str]) -> None:
        self._view = view
        self._old = old
        self._commits = set(commits_in(view.repo, revisions) or ())

    def overturned(self, endings: list[Record], behind: Collection[RecordId]) -> list[Overturned]:
        """What those of `endings` that belong to the change do to records that it did not bring.

        `behind` are the records that content ties to the commits. A foreign ending is listed,
        though it takes effect only once it is accepted.
        """
        if not self._commits or not endings:
            return []
        own = {e.id for e in endings if e.id in behind or e.head in self._commits}
        own |= self._written_on_its_branch(endings)
        candidates = [each for each in endings if each.id in own or self._is_recent(each)]
        found = []
        for each in self._in_effect(candidates):
            record, by = each.record, each.by
            is_its_own_record = record.id in behind or record.head in self._commits
            if by.id in own and not (is_its_own_record and record.branch == by.branch):
                found.append(each)
            elif record.id in self._on_changed_lines and by.id not in self._on_changed_lines:
                # Whoever ended it, and wherever, this is the change that breaks its code.
                found.append(each)
        return found

    def _in_effect(self, endings: list[Record]) -> Iterable[Overturned]:
        named = {key for ending in endings for key, _ in _acts_of(ending)}
        targets = endings_of(self._view, records_by_id(self._view.index, named))
        by_id = {target.record.id: target for target in targets}
        for ending in endings:
            for key, act in _acts_of(ending):
                target = by_id.get(key)
                if not target or target.record.kind not in KINDS:
                    continue
                if ending.foreign or ending.id in (*target.superseded_by, *target.retired_by):
                    yield Overturned(act, target.record, ending)

    def _written_on_its_branch(self, endings: list[Record]) -> set[RecordId]:
        """Those from a branch that is now at the change's end, and that its start does not have."""
        view = self._view
        branches = {name for name, tips in view.branch_tips.items() if view.commit in tips}
        on_branch = [e for e in endings if e.branch in branches and not e.foreign]
        if not on_branch or not self._old.commit:
            return set()
        on_branch = on_branch[-_MOST_OF_A_BRANCH:]
        with RevisionView(view.index, self._old) as before:
            merged = MergedWork(before)
            merged.prepare(on_branch)
            return {ending.id for ending in on_branch if not merged.includes(ending)}

    def _is_recent(self, ending: Record) -> bool:
        """Whether it was written at the change's start, or since its first commit."""
        return ending.head == self._old.commit or ending.time > self._first_commit_time

    @cached_property
    def _first_commit_time(self) -> str:
        start = f"{self._old.commit}.." if self._old.commit else ""
        times = author_times(self._view.repo, f"{start}{self._view.commit}")
        return stamp(min([time.time(), *times]))  # a commit may claim any date

    @cached_property
    def _on_changed_lines(self) -> Collection[RecordId]:
        return on_changed_lines(self._view, self._old, KINDS)


def _acts_of(ending: Record) -> list[tuple[RecordId, Act]]:
    acts: list[tuple[RecordId, Act]] = [(key, "retired") for key in ending.links.get("retires", ())]
    for key in ending.links.get("supersedes", ()):
        acts.append((key, "confirmed" if key in ending.links.get("confirms", ()) else "superseded"))
    return acts
