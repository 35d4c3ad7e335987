"""Gathers all that a report shows: the files of a commit, their records, and their sessions."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from agentgit.blame.annotate import Blame, Line
from agentgit.formats.blamed_files import BlamedFile, blamed_files
from agentgit.formats.report_nodes import ReportNode, report_nodes
from agentgit.formats.stale_causes import StaleCause, stale_causes
from agentgit.git.history import CommitSummary
from agentgit.index.export_queries import sessions_by_debrief
from agentgit.index.index import Index
from agentgit.index.matching_ids import matching_ids
from agentgit.index.queries import Filter, later_first, replacements, select
from agentgit.model.ids import CommitId, RecordId, RepoPath, SessionId, session_slug
from agentgit.model.record import DeadEndRecord, DebriefRecord, PlanRecord, Record
from agentgit.status.freshness import Freshness
from agentgit.status.path_records import renames
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.writing.debrief import default_project

PEOPLE = ""  # in place of an agent's name
UNMERGED_SUCCESSOR = "unmerged"  # the relation of a record that will end another once it is merged
_RELATIONS_THAT_END_NOTHING = ("answers", "contradicts", "depends_on")
_JUDGED_AT_ONCE = 200
_YEAR_10000 = 253_402_300_800


class ReportFile(NamedTuple):
    path: RepoPath
    writers: Counter[str]  # lines, by agent
    blame: Blame | None  # None if it has no record and no agent's line


class ReportFolder:
    """Its figures count all that is under it, at any depth."""

    def __init__(self, path: str, is_whole: bool) -> None:
        self.path = path  # with no slash at its end
        self.is_whole = is_whole  # False if the report is of only some paths in it
        self.writers: Counter[str] = Counter()
        self.folders: list[ReportFolder] = []  # directly in it
        self.files: list[ReportFile] = []  # directly in it
        self.is_shown = False  # a file under it has a record or an agent's line

    @property
    def agent_lines(self) -> int:
        return self.writers.total() - self.writers[PEOPLE]

    @property
    def only_leads_on(self) -> bool:
        """Whether it holds one folder and nothing else, and so has that folder's figures."""
        return len(self.folders) == 1 and not self.files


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
        self.commits: Counter[CommitSummary] = Counter()  # those same lines, by commit

    @property
    def has_journal(self) -> bool:
        """Whether `stats` counts it. One known only by its lines or a debrief has no journal."""
        return any(record.run for record in self.records)

    @cached_property
    def started(self) -> str:
        """The time of its first record, or else of the first commit of its lines; or ""."""
        if self.records:
            return self.records[0].time
        return utc_text(min(commit.time for commit in self.commits)) if self.commits else ""

    @cached_property
    def title(self) -> str:
        """The summary of its first plan or record, or else the subject of its main commit."""
        for record in self.records:
            if isinstance(record, PlanRecord):
                return record.summary
        if self.records:
            return self.records[0].summary
        return self.commits.most_common(1)[0][0].subject if self.commits else self.name


class Report:
    """Every mapping by record is in the order of `records`, which is oldest first."""

    def __init__(
        self,
        project: str,
        commit: CommitId | None,
        paths: Sequence[RepoPath],
        files: dict[RepoPath, ReportFile],
        statuses: list[Status],
        backlinks: dict[RecordId, list[Backlink]],
        debrief_sessions: dict[RecordId, SessionId],
        left_out: int,
        former_names: dict[RepoPath, list[RepoPath]],
        causes: dict[RecordId, StaleCause],
        nodes: dict[RecordId, ReportNode],
    ) -> None:
        self.project = project
        self.commit = commit
        self.paths = paths  # to which it is limited, if any
        self.files = files
        self.records = {status.record.id: status.record for status in statuses}
        self.statuses = {status.record.id: status for status in statuses}
        self.backlinks = backlinks
        self.left_out = left_out  # how many older records did not fit
        self.former_names = former_names  # of the files that are shown
        self.causes = causes  # of stale reasons, where a commit is known
        self.nodes = nodes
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
    def folders(self) -> dict[str, ReportFolder]:
        """Every folder but the top one, by path."""
        folders: dict[str, ReportFolder] = {}
        for file in self.files.values():
            names = file.path.split("/")[:-1]
            folder = None
            for depth in range(1, len(names) + 1):
                path = "/".join(names[:depth])
                if path not in folders:
                    folders[path] = ReportFolder(path, _is_under(path, self.paths))
                    if folder:
                        folder.folders.append(folders[path])
                folder = folders[path]
                folder.writers.update(file.writers)
                folder.is_shown |= file.blame is not None
            if folder:
                folder.files.append(file)
        return folders

    @cached_property
    def planned_by_file(self) -> dict[RepoPath, list[ReportNode]]:
        """The tasks, features and the like that each file has code for."""
        by_file: dict[RepoPath, list[ReportNode]] = {}
        for entry in self.nodes.values():
            for path in entry.code.files if entry.is_planned else ():
                by_file.setdefault(path, []).append(entry)
        return by_file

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
            slug = session_slug(name)
            if slug not in sessions:
                sessions[slug] = ReportSession(name, agent)
            return sessions[slug]

        for record in self.records.values():
            session_named(self._session_name(record), record.agent).records.append(record)
        for session in sessions.values():
            session.records = _in_session_order(session.records)
        for blame in (file.blame for file in self.files.values() if file.blame):
            for line in blame.lines:
                if line.session:
                    session = session_named(line.session, line.agent or "")
                    session.lines[blame.path] += 1
                    if commit := blame.commit_of(line):
                        session.commits[commit] += 1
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
    paths = [] if "." in paths else paths
    blamed = sorted(blamed_files(view, paths, progress), key=lambda file: file.path)
    files = {file.path: _report_file(file) for file in blamed}
    known: dict[RecordId, Status] = {}
    for file in files.values():
        if file.blame:
            known.update((reason.record.id, reason.status) for reason in file.blame.reasons)
    on_files = set(known)
    former_names = _former_names(view, [path for path, file in files.items() if file.blame])
    all_names = [*paths, *chain.from_iterable(former_names.values())] if paths else []
    newest_first = matching_ids(index, Filter(paths=all_names, moved_ids=on_files))
    records = select(index, Filter(ids=on_files.union(newest_first[:max_records])))[::-1]
    known |= _statuses_by_file(view, [record for record in records if record.id not in known])
    statuses = [known[record.id] for record in records]
    return Report(
        project=default_project(index.workspace),
        commit=view.commit,
        paths=paths,
        files=files,
        statuses=statuses,
        backlinks=_backlinks(index, statuses),
        debrief_sessions=sessions_by_debrief(index),
        left_out=len(newest_first) - len(records),
        former_names=former_names,
        causes=_causes(view, statuses, paths, former_names),
        nodes=report_nodes(view, known, files),
    )


def utc_text(seconds: int) -> str:
    """A commit's time as records spell theirs; "" if it is in no year that has four digits."""
    if not 0 < seconds < _YEAR_10000:
        return ""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _is_under(path: str, limits: Sequence[RepoPath]) -> bool:
    return not limits or any(f"{path}/".startswith(f"{limit}/") for limit in limits)


def _former_names(view: RevisionView, paths: list[RepoPath]) -> dict[RepoPath, list[RepoPath]]:
    names: dict[RepoPath, list[RepoPath]] = {}
    for former, latest in renames(view, view.commit, paths) if view.commit else ():
        names.setdefault(latest, []).append(former)
    return names


def _causes(
    view: RevisionView,
    statuses: list[Status],
    paths: Sequence[RepoPath],
    former_names: dict[RepoPath, list[RepoPath]],
) -> dict[RecordId, StaleCause]:
    latest_names = {name: path for path, names in former_names.items() for name in names}

    def names_of(status: Status) -> set[RepoPath]:
        """A report of some paths shows no code from outside them."""
        if not status.freshness or status.freshness.root_cause:
            return set()
        own = [*status.record.paths, *(place.path for place in status.freshness.places)]
        latest = {*own, *(latest_names.get(path, path) for path in own)}
        shown = {path for path in latest if _is_under(path, paths)}
        return shown.union(*(former_names.get(path, ()) for path in shown))

    return stale_causes(view, [status for status in statuses if status.is_outdated], names_of)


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
