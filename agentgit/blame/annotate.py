"""Blame: each line's commit, the session that wrote it, and the records about it."""

from typing import NamedTuple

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


class Blame(NamedTuple):
    path: RepoPath
    lines: list[Line]
    reasons: list[Reason]  # oldest first
    commits: dict[CommitId, CommitSummary]

    def within(self, spans: list[range]) -> "Blame":
        """Only some lines, counted from 1. Every record about the file is still listed."""
        kept = [line for line in self.lines if any(line.number in span for span in spans)]
        return self._replace(lines=kept)

    def commit_of(self, line: Line) -> CommitSummary | None:
        return self.commits.get(line.commit) if line.commit else None

    def as_json(self) -> Json:
        return {
            "path": self.path,
            "lines": [line.as_json() for line in self.lines],
            "records": [reason.as_json() for reason in self.reasons],
        }


def blame(view: RevisionView, path: RepoPath, with_reasons: bool = True) -> Blame:
    trace = view.tracer.trace(path)
    if trace is None:
        where = "the worktree" if view.revision.overlay else "that revision"
        raise AgentGitError(
            f"there is no file {path} in {where}; check the path with `git ls-files`"
        )
    summary = summarize_file(trace, with_reasons)
    reasons = _reasons(view, path, summary) if with_reasons else []
    records_on: list[list[RecordId]] = [[] for _ in trace.lines]
    for reason in reasons:
        for number in reason.lines:
            records_on[number - 1].append(reason.record.id)
    by_trailer = _sessions_known_only_by_trailer(view, summary)
    co_authors = trailer_agents(view.index, summary.commits)
    lines = []
    rows = zip(trace.lines, summary.line_commits, records_on, strict=True)
    for number, (text, commit, ids) in enumerate(rows, 1):
        if writer := summary.writers.get(number):
            session, agent, run = writer
            lines.append(Line(number, text.decode(), commit, session, agent, run, ids))
        else:
            session = by_trailer.get(commit) if commit else None
            co_author = co_authors.get(commit) if commit and not session else None
            lines.append(Line(number, text.decode(), commit, session, None, None, ids, co_author))
    return Blame(path, lines, reasons, summary.commits)


def _reasons(view: RevisionView, path: RepoPath, summary: FileSummary) -> list[Reason]:
    lines_of = {placed.record.id: placed.placement.lines for placed in summary.records}
    reasons = []
    for status in status_of(view, records_by_id(view.index, lines_of), ask_merged=False):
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
