"""What `why` tells of one line: its commit, its reasons, and the rest of its session's work."""

from typing import NamedTuple

from agentgit.blame.annotate import Line, blame
from agentgit.blame.commit_reasons import message_of, writing_commit
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, of_runs, select
from agentgit.model.ids import CommitId, RepoPath
from agentgit.model.record import DeadEndRecord, DebriefRecord, DecisionRecord, Json, Record
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView


class LineStory(NamedTuple):
    path: RepoPath
    line: Line
    author: str  # of its commit
    subject: str
    reasons: list[Status]  # anchored to the line
    decisions: list[Status]  # the other decisions of the sessions behind it
    dead_ends: list[Status]
    debriefs: list[Status]
    written_in: CommitId | None  # its commit, or an earlier one if that only formatted it
    message: Record | None  # the reason that that commit gives

    def as_json(self) -> Json:
        return {
            "path": self.path,
            "line": self.line.number,
            "text": self.line.text,
            "commit": self.line.commit,
            "author": self.author,
            "subject": self.subject,
            "session": self.line.session,
            "agent": self.line.agent,
            "records": [status.as_json() for status in self.reasons],
            "decisions": [status.as_json() for status in self.decisions],
            "dead_ends": [status.as_json() for status in self.dead_ends],
            "debriefs": [status.as_json() for status in self.debriefs],
            "written_in": self.written_in,
            "message": self.message.as_json() if self.message else None,
        } | self.line.weaker_evidence()


def line_story(view: RevisionView, path: RepoPath, number: int) -> LineStory:
    blamed = blame(view, path)
    if number > len(blamed.lines):
        raise AgentGitError(f"{path} has only {len(blamed.lines)} lines; choose one within it")
    line = blamed.lines[number - 1]
    reasons = [reason.status for reason in blamed.reasons if number in reason.lines]
    work = _other_work(view.index, line, [status.record for status in reasons])
    standing = [status for status in status_of(view, work, ask_merged=False) if not status.ended]
    commit = blamed.commit_of(line)
    written_in = writing_commit(view, path, number) if line.commit else None
    return LineStory(
        path,
        line,
        commit.author if commit else "",
        commit.subject if commit else "",
        reasons,
        [status for status in standing if isinstance(status.record, DecisionRecord)],
        [status for status in standing if isinstance(status.record, DeadEndRecord)],
        [status for status in standing if isinstance(status.record, DebriefRecord)],
        written_in,
        message_of(view, written_in) if written_in else None,
    )


def _other_work(index: Index, line: Line, reasons: list[Record]) -> list[Record]:
    """The decisions, dead ends and debriefs of whoever wrote the line or its reasons."""
    runs = {record.run for record in reasons}
    sessions = {record.session for record in reasons if record.session}
    if line.run:
        runs.add(line.run)
    if line.session:
        sessions.add(line.session)
    work = of_runs(index, runs)
    # A commit made after the debrief belongs to the session's next run.
    work += of_runs(index, {record.follows for record in work} - runs)
    if sessions and not any(isinstance(record, DebriefRecord) for record in work):
        work += select(index, Filter(kinds=["debrief"], sessions=sorted(sessions)))
    told = {record.id for record in reasons}
    others = {record.id: record for record in work if record.id not in told}
    wanted = (DecisionRecord, DeadEndRecord, DebriefRecord)
    return [record for record in others.values() if isinstance(record, wanted)]
