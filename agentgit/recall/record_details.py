"""Records in full: how each stands, its thread of links, and who published it."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.blame.commit_records import records_behind
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, matching_prefix, select
from agentgit.model.ids import CommitId, RecordId
from agentgit.model.record import DebriefRecord, Json, Record, TaskRecord
from agentgit.planning.tasks import Task, journal_of, tasks_at
from agentgit.status.debriefs import outranking_records
from agentgit.status.endings import endings_of
from agentgit.status.link_graph import RELATIONS, Link, LinkGraph
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.store.provenance import Publication, find_publication

LONGEST_THREAD = 100


class ThreadEntry(NamedTuple):
    """One record of a thread, with its links to earlier ones."""

    status: Status  # by links alone: a thread does not ask after each record's code
    links: list[Link]

    def as_json(self) -> Json:
        record = self.status.record
        by_relation: dict[str, list[RecordId]] = {}
        for link in self.links:
            by_relation.setdefault(link.relation, []).append(link.record_id)
        return {
            "id": record.id,
            "kind": record.kind,
            "summary": record.summary,
            "links": by_relation,
            "stands": not self.status.ended,
        }


class Thread(NamedTuple):
    entries: list[ThreadEntry]  # oldest first; none if nothing is linked to the record
    is_cut_short: bool


class RecordDetails(NamedTuple):
    """All that is known of one record."""

    status: Status
    thread: Thread
    publication: Publication | None  # None if no remote was seen to hold it
    task: Task | None  # if it is a task
    outranked_by: list[Status]  # if it is a debrief: its session's records that no longer hold

    @property
    def record(self) -> Record:
        return self.status.record

    def as_json(self) -> Json:
        fields = self.status.as_json()
        if self.task:
            fields = self.task.as_json() | fields | {"status": self.task.status}
        return fields | {
            "thread": [entry.as_json() for entry in self.thread.entries],
            "published": self.publication.as_json() if self.publication else None,
            "outranked_by": [status.as_json() for status in self.outranked_by],
        }


def details_of(index: Index, records: Sequence[Record]) -> list[RecordDetails]:
    """The details of each record, judged against the working files."""
    with RevisionView(index) as view:
        return [_details(view, status) for status in status_of(view, records)]


def records_of_commit(index: Index, commit: CommitId, name: str) -> list[Record]:
    """The records behind one commit, newest first. `name` is what the user called the commit."""
    if matching_prefix(index, name):
        raise AgentGitError(f"{name} names a commit and a record; give more of the id")
    return select(index, Filter(ids=records_behind(index, [f"{commit}^!"])))


def _details(view: RevisionView, status: Status) -> RecordDetails:
    record = status.record
    task = None
    outranked_by = []
    in_thread = [record]
    if isinstance(record, TaskRecord):
        (task,) = tasks_at(view, [record])
        in_thread += journal_of(view.index, task)[-LONGEST_THREAD // 2 :]
    elif isinstance(record, DebriefRecord):
        outranked_by = outranking_records(view, record)
    publication = find_publication(view.index.workspace, record)
    return RecordDetails(status, _thread(view, in_thread), publication, task, outranked_by)


def _thread(view: RevisionView, seeds: list[Record]) -> Thread:
    graph = LinkGraph(view.index, seeds, RELATIONS, most=LONGEST_THREAD)
    linked = graph.in_order()
    if len(linked) <= 1:
        return Thread([], is_cut_short=False)
    entries = []
    for endings in endings_of(view, linked):
        status = Status(freshness=None, merged=None, **endings._asdict())
        entries.append(ThreadEntry(status, graph.links_of(status.record.id)))
    return Thread(entries, graph.is_cut_short)
