"""Chooses the records that a document is built from: all or one task's, now or as of a commit."""

from collections.abc import Sequence
from functools import cached_property

from agentgit.errors import AgentGitError
from agentgit.git.commit_listing import commit_timestamp
from agentgit.index.debrief_queries import debriefs_before
from agentgit.index.handoffs import debriefs_of
from agentgit.index.index import Index
from agentgit.index.queries import Filter, records_by_id, select
from agentgit.index.record_counts import count_matching
from agentgit.model.ids import CommitId, RecordId
from agentgit.model.record import Record
from agentgit.model.times import stamp
from agentgit.planning.tasks import Task, find_task, journal_of, tasks_at
from agentgit.status.endings import answered_ids, endings_of
from agentgit.status.link_graph import RELATIONS, LinkGraph
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.tracking.revision import Revision

_MAX_DEBRIEFS_CONSIDERED = 20


def statuses_of(view: RevisionView, records: Sequence[Record]) -> list[Status]:
    """Return each record's status. Of an ended one, a document tells only what ended it."""
    if not records:
        return []
    # It costs git calls, and the graph's nodes belong to no branch.
    ask_merged = any(record.head or record.kind == "debrief" for record in records)
    return [
        status._replace(freshness=None, merged=None) if status.ended else status
        for status in status_of(view, records, ask_merged)
    ]


class Selection:
    """The records for one document. Each list is oldest first, and has the newest `limit` at most.

    Use its `view` in a `with` block, so that what was worked out is saved.
    """

    def __init__(self, index: Index, task: str | None, as_of: str | None, limit: int) -> None:
        self._index = index
        self._repo = index.workspace.repo
        self._limit = limit
        self._left_out: dict[tuple[str, ...], int] = {}  # by the kinds asked for
        self.commit: CommitId | None = None
        self._until: str | None = None  # when that commit was made
        if as_of is not None:
            self.commit = self._repo.commit(as_of)
            self._until = stamp(commit_timestamp(self._repo, self.commit))
        revision = Revision(self.commit) if self.commit else None
        self.view = RevisionView(index, revision, admits=self._existed)
        self.task: Task | None = None
        if task is not None:
            record = find_task(self.view, task)
            if not self._existed(record):
                raise AgentGitError(f"task {record.short_id} came after {as_of}; drop --as-of")
            (self.task,) = tasks_at(self.view, [record])

    @property
    def left_out(self) -> int:
        """How many records were too old for the lists asked for so far."""
        return sum(self._left_out.values())

    def standing(self, *kinds: str, tag: str = "", limit: int | None = None) -> list[Status]:
        """Return the records of these kinds that nothing has superseded or retired."""
        return self._standing(self._newest(kinds, tag, limit))

    def ended(self, kind: str) -> list[Status]:
        """Return the superseded and retired. One that was confirmed lives on in its successor."""
        records = self._newest((kind,))
        graph = LinkGraph(self._index, records, ("confirms",), self._existed)
        unconfirmed = [record for record in records if not graph.later(record.id, "confirms")]
        ended = [endings.record for endings in endings_of(self.view, unconfirmed) if endings.ended]
        return statuses_of(self.view, ended)

    def unanswered(self, kind: str) -> list[Status]:
        records = self._newest((kind,))
        answered = answered_ids(self.view, [record.id for record in records])
        return self._standing([record for record in records if record.id not in answered])

    def answers(self) -> list[Status]:
        """Return the standing records that answer a question."""
        questions = self._newest(("question",))
        graph = LinkGraph(self._index, questions, ("answers",), self._existed)
        ids = [answer for question in questions for answer in graph.later(question.id, "answers")]
        return self._standing(records_by_id(self._index, ids))

    def tasks(self) -> list[Task]:
        found = tasks_at(self.view, self._newest(("task",)))
        return [task for task in found if task.status != "dropped"]

    def debrief(self) -> Status | None:
        """Return the task's last debrief, or else the last from work that is merged here."""
        found: Sequence[Record]
        if self.task:
            runs = {record.run for record in journal_of(self._index, self.task)}
            found = debriefs_of(self._index, runs)
        else:
            found = debriefs_before(self._index, self._until, _MAX_DEBRIEFS_CONSIDERED)
        standing = self._standing(list(filter(self._existed, found)))
        for status in standing:
            if self.task or status.merged:
                return status
        return standing[0] if standing else None

    def _standing(self, records: Sequence[Record]) -> list[Status]:
        endings = endings_of(self.view, records)
        return statuses_of(self.view, [each.record for each in endings if not each.ended])

    def _newest(
        self, kinds: tuple[str, ...], tag: str = "", limit: int | None = None
    ) -> list[Record]:
        wanted = Filter(kinds, tags=[tag] if tag else [], until=self._until, ids=self._ids_of_task)
        found = select(self._index, wanted, limit or self._limit)
        self._left_out[kinds] = count_matching(self._index, wanted) - len(found)
        return list(filter(self._existed, reversed(found)))

    @cached_property
    def _ids_of_task(self) -> set[RecordId] | None:
        """The task, its journal, what those rest on, and what answered or replaced them."""
        if not self.task:
            return None
        own = [self.task.record, *journal_of(self._index, self.task)]
        needed = (other for record in own for other in record.links.get("depends_on", ()))
        seeds = own + records_by_id(self._index, needed)
        relations = [relation for relation in RELATIONS if relation != "depends_on"]
        return set(LinkGraph(self._index, seeds, relations, self._existed).records)

    def _existed(self, record: Record) -> bool:
        """Whether the record was written before the commit was made."""
        if self.commit is None or self._until is None:
            return True
        written = f"{record.time[:19]}Z"
        if written != self._until:
            return written < self._until
        # Git's clock counts whole seconds. Within one, a writer who had the commit came after it.
        return not (record.head.isalnum() and self._repo.is_ancestor(self.commit, record.head))
