"""Blame: each line's commit, the session that wrote it, and the records about it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, overload

from agentgit.blame.commit_reasons import trailer_agents
from agentgit.errors import AgentGitError
from agentgit.git.history import CommitSummary
from agentgit.index.queries import knows_session, records_by_id
from agentgit.model.ids import CommitId, RecordId, RepoPath, RunId, SessionId
from agentgit.model.record import Json, Record
from agentgit.status.freshness import Freshness
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.tracking.file_summary import FileSummary, summarize_file
from agentgit.tracking.placement import FRESH


class Line(NamedTuple):
    number: int
    text: str
    commit: CommitId | None  # None until it is committed
    session: SessionId | None  # None for a person's line
    agent: str | None
    run: RunId | None
    records: list[RecordId]
    # With no session, an agent that the commit's trailer credits. It may have written none of it.
    co_author: str | None = None

    def as_json(self) -> Json:
        fields: Json = {
            "line": self.number,
            "commit": self.commit,
            "session": self.session,
            "agent": self.agent,
            "records": self.records,
        }
        return fields | self.weaker_evidence()

    def weaker_evidence(self) -> Json:
        return {"agent": self.co_author, "evidence": "trailer"} if self.co_author else {}


class Reason(NamedTuple):
    """A record about the file, and its lines there. One that has ended is on no line."""

    status: Status
    freshness: Freshness
    lines: list[int]

    @property
    def record(self) -> Record:
        return self.status.record

    def as_json(self) -> Json:
        record = self.record
        return {
            "id": record.id,
            "kind": record.kind,
            "summary": record.summary,
            **self.status.verdict_as_json(),
            "agent": record.agent or None,
            "session": record.session or None,
            "time": record.time,
            "lines": self.lines,
        }


class Lines(Sequence[Line]):
    """A file's lines. Each is made when it is used: all at once, they take ten times the file."""

    def __init__(
        self,
        texts: list[bytes],
        summary: FileSummary,
        records_on: dict[int, list[RecordId]],
        trailer_sessions: dict[CommitId, SessionId],
        co_authors: dict[CommitId, str],
    ) -> None:
        self._texts = texts
        self._commits = summary.line_commits
        self._writers = summary.writers
        self._records_on = records_on
        self._trailer_sessions = trailer_sessions
        self._co_authors = co_authors

    def __len__(self) -> int:
        return len(self._texts)

    def __iter__(self) -> Iterator[Line]:
        return map(self._line, range(len(self)))

    @overload
    def __getitem__(self, at: int) -> Line: ...
    @overload
    def __getitem__(self, at: slice) -> list[Line]: ...
    def __getitem__(self, at: int | slice) -> Line | list[Line]:
        positions = range(len(self))
        if isinstance(at, slice):
            return [self._line(position) for position in positions[at]]
        return self._line(positions[at])

    def _line(self, position: int) -> Line:
        number = position + 1
        text = self._texts[position].decode()
        commit = self._commits[position]
        ids = self._records_on.get(number, [])
        if writer := self._writers.get(number):
            session, agent, run = writer
            return Line(number, text, commit, session, agent, run, ids)
        session = self._trailer_sessions.get(commit) if commit else None
        co_author = self._co_authors.get(commit) if commit and not session else None
        return Line(number, text, commit, session, None, None, ids, co_author)


class Blame(NamedTuple):
    path: RepoPath
    lines: Sequence[Line]
    reasons: list[Reason]  # oldest first
    commits: dict[CommitId, CommitSummary]

    def within(self, spans: list[range]) -> "Blame":
        """Only some lines, counted from 1. Every record about the file is still listed."""
        numbers: set[int] = set()
        for span in spans:
            numbers.update(range(max(span.start, 1), min(span.stop, len(self.lines) + 1)))
        return self._replace(lines=[self.lines[number - 1] for number in sorted(numbers)])

    def sample_lines(self) -> list[Line]:
        """One line for each distinct commit, writer and set of records."""
        samples = {
            (line.commit, line.session, line.agent, *line.records): line for line in self.lines
        }
        return list(samples.values())

    def commit_of(self, line: Line) -> CommitSummary | None:
        return self.commits.get(line.commit) if line.commit else None

    def as_json(self, lazily: bool = False) -> Json:
        """If `lazily`, its `lines` are an iterator, for a file too long to hold as JSON."""
        lines = map(Line.as_json, self.lines)
        return {
            "path": self.path,
            "lines": lines if lazily else list(lines),
            "records": [reason.as_json() for reason in self.reasons],
        }


def blame(
    view: RevisionView, path: RepoPath, with_reasons: bool = True, read_on_use: bool = False
) -> Blame:
    """With `read_on_use`, most of each record stays in the index until it is used.

    That is several times quicker, and suits a caller that uses the result at once, in this thread.
    """
    trace = view.tracer.trace(path)
    if trace is None:
        where = "the worktree" if view.revision.overlay else "that revision"
        raise AgentGitError(
            f"there is no file {path} in {where}; check the path with `git ls-files`"
        )
    summary = summarize_file(trace, with_reasons)
    reasons = _reasons(view, path, summary, read_on_use) if with_reasons else []
    records_on: dict[int, list[RecordId]] = defaultdict(list)
    for reason in reasons:
        record_id = reason.record.id
        for number in reason.lines:
            records_on[number].append(record_id)
    by_trailer = _sessions_known_only_by_trailer(view, summary)
    co_authors = trailer_agents(view.index, summary.commits)
    lines = Lines(trace.lines, summary, records_on, by_trailer, co_authors)
    return Blame(path, lines, reasons, summary.commits)


def _reasons(
    view: RevisionView, path: RepoPath, summary: FileSummary, read_on_use: bool
) -> list[Reason]:
    lines_of = {record.id: placement.lines for record, placement in summary.records}
    if read_on_use:
        records = [record for record, _ in summary.records]
    else:
        records = records_by_id(view.index, lines_of)
    reasons = []
    for status in status_of(view, records, ask_merged=False):
        freshness = status.freshness
        # A record whose code lives on in another file is now that file's alone.
        if freshness and (freshness.state != FRESH or path in dict(freshness.places)):
            lines = [] if status.ended else lines_of[status.record.id]
            reasons.append(Reason(status, freshness, lines))
    return reasons


def _sessions_known_only_by_trailer(
    view: RevisionView, summary: FileSummary
) -> dict[CommitId, SessionId]:
    """A commit's trailer credits all of its lines, so it serves only until records arrive."""
    named = summary.trailer_sessions
    unknown = {name for name in set(named.values()) if not knows_session(view.index, name)}
    return {commit: session for commit, session in named.items() if session in unknown}
