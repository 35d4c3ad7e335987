"""Which records bear on some files or a task, and which debriefs may hand that work over."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple, TypeVar

from agentgit.index.brief_queries import (
    Candidates,
    anchored_files_under,
    ids_by_kind,
    newest_of_kind,
    newest_on_files,
    recent_runs_on,
    unanchored_in_runs,
)
from agentgit.index.handoffs import debriefs_of, debriefs_on_branch, newest_debriefs, only_debriefs
from agentgit.index.index import Progress
from agentgit.index.queries import Filter, in_given_order
from agentgit.index.word_search import best_matches
from agentgit.model.ids import RepoPath
from agentgit.model.record import DebriefRecord, Record
from agentgit.planning.graph import Graph
from agentgit.planning.node_fields import with_edits
from agentgit.planning.nodes import Node
from agentgit.planning.tasks import Task, journal_of, tasks_at, tasks_named
from agentgit.recall.current_work import ELSEWHERE, CurrentWork
from agentgit.recall.plan_context import NO_CONTEXT, plan_context
from agentgit.recall.status_chatter import is_status_chatter
from agentgit.status.endings import answered_ids
from agentgit.status.path_records import records_about
from agentgit.status.view import RevisionView

BRIEF_KINDS = ("dead_end", "decision", "question", "risk")
REQUIREMENT = "requirement"  # a tag, on a record of any kind
_TASK_KINDS = ("assumption", "finding")  # only a task's own are worth their tokens
_CLOSED_BY_AN_ANSWER = ("question", "risk", "assumption")
_SHORTEST_ID = 6  # `add` and `face` are words before they are ids
_MOST_SIMILAR = 30
_LEAST_SHARE_OF_BEST_SCORE = 0.5

AnyRecord = TypeVar("AnyRecord", bound=Record)


class Handoffs(NamedTuple):
    chosen_by: str  # task, branch, paths or time
    debriefs: list[DebriefRecord]  # the best first


class RelevantRecords:
    """`about` names a task or node, or describes the work. With nothing given, all is relevant."""

    def __init__(
        self,
        view: RevisionView,
        paths: Sequence[RepoPath],
        about: str = "",
        progress: Progress = None,
    ) -> None:
        self._view = view
        self._index = index = view.index
        if "." in paths:
            paths = []
        self._is_everything = not paths and not about

        self.task = _find_task(view, about)
        self.plan = NO_CONTEXT
        if node := self.task.as_node() if self.task else _find_node(view, about):
            self.plan = plan_context(Graph(view), node)
            about = node.title
        self._task_journal: list[Record] = []  # newest first
        if self.task:
            self._task_journal = journal_of(index, self.task)[::-1]
        self._similar = _similar_records(view, about, progress)

        on_paths = records_about(view, list(dict.fromkeys(paths)))
        self.files = list(on_paths.names)  # by their present and former names
        for name in on_paths.names:
            self.files += anchored_files_under(index, name)
        above = {str(folder) for path in paths for folder in PurePosixPath(path).parents}
        self._folders_above = sorted(map(RepoPath, above - {"."}))
        self._moved_ids = ids_by_kind(index, on_paths.moved_ids)
        self._runs_on_files = recent_runs_on(index, self.files)

    @property
    def kinds(self) -> tuple[str, ...]:
        """What `candidates` has for this work."""
        return (REQUIREMENT, *BRIEF_KINDS, *_TASK_KINDS) if self.task else BRIEF_KINDS

    def is_requirement(self, record: Record) -> bool:
        return bool(self.task) and REQUIREMENT in map(str.lower, record.tags)

    def distance(self, record: Record) -> int:
        """How far it is from the work, as in `current_work`. What was asked for is all near."""
        return self._current_work.distance(record) if self._is_everything else 0

    def is_background(self, record: Record) -> bool:
        """History holds many reverts. One that is about other code waits until it is repeated."""
        is_learnt_dead_end = record.derived is not None and record.kind == "dead_end"
        return is_learnt_dead_end and self.distance(record) == ELSEWHERE

    def candidates(self, kind: str, most: int) -> Candidates:
        """The unanswered records of one kind, the most relevant first. Some may have ended."""
        if self._is_everything:
            records, unread = self._nearest_the_current_work(kind, most)
        elif kind == REQUIREMENT:
            records, unread = list(filter(self.is_requirement, self._task_journal)), 0
        elif kind in _TASK_KINDS:
            records, unread = [record for record in self._task_journal if record.kind == kind], 0
        else:
            records, unread = self._about_the_work(kind, most)
        records = [each for each in with_edits(self._view, records) if not is_status_chatter(each)]
        if kind in _CLOSED_BY_AN_ANSWER:
            answered = answered_ids(self._view, [record.id for record in records])
            records = [record for record in records if record.id not in answered]
        return Candidates(records, unread)

    def handoffs(self) -> Iterator[Handoffs]:
        """The debriefs of the task, then of the branch, then of the paths, and then of any work."""
        if self.task:
            runs = {record.run for record in (*self._task_journal, *self.task.moves)}
            yield Handoffs("task", debriefs_of(self._index, runs))
        else:
            yield Handoffs("task", only_debriefs(self._similar))
        on_files = debriefs_of(self._index, self._runs_on_files)
        if self._view.branch:
            on_branch = debriefs_on_branch(self._index, self._view.branch)
            yield Handoffs("branch", _preferring(on_branch, on_files))
        yield Handoffs("paths", on_files)
        if self._is_everything:
            yield Handoffs("time", newest_debriefs(self._index))

    @cached_property
    def _current_work(self) -> CurrentWork:
        return CurrentWork(self._view)

    def _nearest_the_current_work(self, kind: str, most: int) -> Candidates:
        newest, unread = newest_of_kind(self._index, kind, most)
        if not newest:
            return Candidates([], 0)
        work = self._current_work
        if unread:
            read = {record.id for record in newest}
            on_files = newest_on_files(self._index, work.files, kind, most).records
            older = [record for record in on_files if record.id not in read]
            newest, unread = newest + older, max(0, unread - len(older))

        def rank(record: Record) -> tuple[int, float, bool]:
            is_of_another_branch = record.branch != self._view.branch
            return work.distance(record), -work.share_touched(record), is_of_another_branch

        return Candidates(sorted(newest, key=rank), unread)

    def _about_the_work(self, kind: str, most: int) -> Candidates:
        anchored = newest_on_files(self._index, self.files, kind, most)
        on_folders = newest_on_files(self._index, self._folders_above, kind, most)
        moved_ids = self._moved_ids.get(kind, [])
        in_order = [
            *self._task_journal,
            *self.plan.records,
            *_preferring(anchored.records, self._similar),
            *in_given_order(self._index, moved_ids[:most]),
            *on_folders.records,
            *self._similar,
            # A dead end often has no anchor, since its code is gone. Its session's files place it.
            *unanchored_in_runs(self._index, self._runs_on_files, kind),
        ]
        distinct = {record.id: record for record in in_order if record.kind == kind}
        return Candidates(list(distinct.values()), anchored.unread + len(moved_ids[most:]))


def _preferring(records: list[AnyRecord], preferred: Sequence[Record]) -> list[AnyRecord]:
    """`records`, with those that are also in `preferred` moved to the front."""
    ids = {record.id for record in preferred}
    return sorted(records, key=lambda record: record.id not in ids)


def _find_task(view: RevisionView, name: str) -> Task | None:
    if not name:
        return None
    found = tasks_named(view, name)
    if len(name) < _SHORTEST_ID:
        found = [task for task in found if not task.id.startswith(name.lower())]
    if not found:
        return None
    (task,) = tasks_at(view, found[-1:])
    return task


def _find_node(view: RevisionView, name: str) -> Node | None:
    found = Graph(view).named(name) if name else []
    return found[-1] if found else None


def _similar_records(view: RevisionView, text: str, progress: Progress) -> list[Record]:
    if not text:
        return []
    wanted = Filter(kinds=(*BRIEF_KINDS, "debrief"))
    scores = best_matches(view.index, text, wanted, _MOST_SIMILAR, progress)
    least = _LEAST_SHARE_OF_BEST_SCORE * max(scores.values(), default=0)
    return in_given_order(view.index, [key for key, score in scores.items() if score >= least])
