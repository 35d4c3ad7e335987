"""Gathers all that a report shows: the files of a commit, their records, and their sessions."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from agentgit.blame.annotate import Blame, Line
from agentgit.formats.blamed_files import BlamedFile, blamed_files
from agentgit.index.export_queries import sessions_by_debrief
from agentgit.index.index import Index
from agentgit.index.matching_ids import matching_ids
from agentgit.index.queries import Filter, later_first, replacements, select
from agentgit.model.ids import CommitId, RecordId, RepoPath, SessionId, session_slug
from agentgit.model.record import DeadEndRecord, DebriefRecord, PlanRecord, Record
from agentgit.status.freshness import Freshness
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.writing.debrief import default_project

PEOPLE = ""  # in place of an agent's name
UNMERGED_SUCCESSOR = "unmerged"  # the relation of a record that will end another once it is merged
_RELATIONS_THAT_END_NOTHING = ("answers", "contradicts", "depends_on")
_JUDGED_AT_ONCE = 200


class ReportFile(NamedTuple):
    path: RepoPath
    writers: Counter[str]  # lines, by agent
    blame: Blame | None  # None if it has no record and no agent's line


class Backlink(NamedTuple):
    """A later record's link to an earlier one."""

    source: RecordId
    relation: str


class ReportSession:
    def __init__(self, name: str, agent: str) -> None:
        self.name = name
        self.agent = agent
        self.records: list[Record] = []  # oldest first
        self.lines: Counter[RepoPath] = Counter()  # that it wrote and that remain

    @cached_property
    def title(self) -> str:
        """The summary of its first plan, or else of its first record."""
        for record in self.records:
            if isinstance(record, PlanRecord):
                return record.summary
        return self.records[0].summary if self.records else f"Session {self.name[:12]}"


class Report:
    """Every mapping by record is in the order of `records`, which is oldest first."""

    def __init__(
        self,
        project: str,
        commit: CommitId | None,
        files: dict[RepoPath, ReportFile],
        statuses: list[Status],
        backlinks: dict[RecordId, list[Backlink]],
        debrief_sessions: dict[RecordId, SessionId],
        left_out: int,
    ) -> None:
        self.project = project
        self.commit = commit
        self.files = files
        self.records = {status.record.id: status.record for status in statuses}
        self.statuses = {status.record.id: status for status in statuses}
        self.backlinks = backlinks
        self.left_out = left_out  # how many older records did not fit
        self._debrief_sessions = debrief_sessions

    def of_kind(self, kind: str) -> list[Record]:
        return [record for record in self.records.values() if record.kind == kind]

    def freshness_of(self, record: Record) -> Freshness | None:
        """Returns None for a record without code, unless something that it depends on is stale."""
        status = self.statuses[record.id]
        return status.freshness if record.paths or status.is_stale else None

    @cached_property
    def reasons(self) -> dict[RecordId, Freshness]:
        """The records that are meant to hold for some code. A dead end's is expected to be gone."""
        reasons = {}
        for record in self.records.values():
            if self.statuses[record.id].ended or isinstance(record, DeadEndRecord):
                continue
            if freshness := self.freshness_of(record):
                reasons[record.id] = freshness
        return reasons

    @cached_property
    def stale(self) -> dict[RecordId, Record]:
        return {key: self.records[key] for key in self.reasons if self.statuses[key].is_stale}

    @cached_property
    def writers(self) -> Counter[str]:
        """The lines of all files, by agent."""
        total: Counter[str] = Counter()
        for file in self.files.values():
            total.update(file.writers)
        return total

    @cached_property
    def agent_ranks(self) -> dict[str, int]:
        """Numbers the agents from 1, by how many lines they wrote."""
        agents = [name for name, _ in self.writers.most_common() if name != PEOPLE]
        return {name: rank for rank, name in enumerate(agents, 1)}

    @cached_property
    def sessions(self) -> dict[str, ReportSession]:
        """The sessions by slug, since a debrief knows its session by no other name."""
        sessions: dict[str, ReportSession] = {}

        def session_named(name: str, agent: str) -> ReportSession:
            return sessions.setdefault(session_slug(name), ReportSession(name, agent))

        for record in self.records.values():
            session_named(self._session_name(record), record.agent).records.append(record)
        for session in sessions.values():
            session.records = _in_session_order(session.records)
        for file in self.files.values():
            for line in file.blame.lines if file.blame else ():
                if line.session:
                    session_named(line.session, line.agent or "").lines[file.path] += 1
        return sessions

    def session_of(self, record: Record) -> ReportSession:
        return self.sessions[session_slug(self._session_name(record))]

    def _session_name(self, record: Record) -> str:
        session = self._debrief_sessions.get(record.id) or record.session
        return session or f"no session, {record.agent}"


def writer_of(line: Line) -> str:
    """Returns the name of the agent that wrote a line, or `PEOPLE`."""
    if not line.session:
        return PEOPLE
    return line.agent or "unknown agent"


def gather_report(
    view: RevisionView,
    paths: Sequence[RepoPath],
    max_records: int | None,
    progress: Callable[[int, int], None],
) -> Report:
    """Takes the newest `max_records` records, and every record on a file that is shown."""
    index = view.index
    files = {file.path: _report_file(file) for file in blamed_files(view, paths, progress)}
    known: dict[RecordId, Status] = {}
    for file in files.values():
        if file.blame:
            known.update((reason.record.id, reason.status) for reason in file.blame.reasons)
    on_files = set(known)
    newest_first = matching_ids(index, Filter(paths=paths, moved_ids=on_files))
    records = select(index, Filter(ids=on_files.union(newest_first[:max_records])))[::-1]
    known |= _statuses_by_file(view, [record for record in records if record.id not in known])
    statuses = [known[record.id] for record in records]
    return Report(
        project=default_project(index.workspace),
        commit=view.commit,
        files=files,
        statuses=statuses,
        backlinks=_backlinks(index, statuses),
        debrief_sessions=sessions_by_debrief(index),
        left_out=len(newest_first) - len(records),
    )


def _report_file(file: BlamedFile) -> ReportFile:
    if not file.blame:
        return ReportFile(file.path, Counter({PEOPLE: file.line_count}), None)
    writers = Counter(writer_of(line) for line in file.blame.lines)
    has_something_to_show = file.blame.reasons or set(writers) != {PEOPLE}
    return ReportFile(file.path, writers, file.blame if has_something_to_show else None)


def _statuses_by_file(view: RevisionView, records: list[Record]) -> dict[RecordId, Status]:
    """Goes file by file, so that few files' histories are in memory at once."""
    by_path = sorted(records, key=lambda record: record.paths)
    statuses = {}
    for start in range(0, len(by_path), _JUDGED_AT_ONCE):
        for status in status_of(view, by_path[start : start + _JUDGED_AT_ONCE], ask_merged=False):
            statuses[status.record.id] = status
            for path in status.record.paths:
                view.tracer.evict(path)
    return statuses


def _backlinks(index: Index, statuses: list[Status]) -> dict[RecordId, list[Backlink]]:
    ids = [status.record.id for status in statuses]
    other_links = replacements(index, ids, _RELATIONS_THAT_END_NOTHING)
    backlinks = {}
    for status in statuses:
        links = [Backlink(source, "supersedes") for source in status.superseded_by]
        links += [Backlink(source, "retires") for source in status.retired_by]
        links += [Backlink(source, UNMERGED_SUCCESSOR) for source in status.unmerged_successors]
        links += [Backlink(*link) for link in other_links.get(status.record.id, ())]
        backlinks[status.record.id] = links
    return backlinks


def _in_session_order(records: list[Record]) -> list[Record]:
    """Returns a session's records oldest first, by its own links and clock alone."""

    def moment(record: Record) -> tuple[str, bool, str]:
        # A debrief's time is in whole seconds, and it comes after the entries of that second.
        return record.time[:19], isinstance(record, DebriefRecord), record.time[:-1]

    return later_first(sorted(records, key=moment, reverse=True))[::-1]
