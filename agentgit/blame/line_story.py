"""What `why` tells of some lines: their commits and reasons, and their sessions' other work."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.blame.annotate import Blame, Line, blame
from agentgit.blame.commit_reasons import message_of, messages_of, writing_commit
from agentgit.blame.line_purpose import purpose_of
from agentgit.blame.session_overview import overview_of
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, of_runs, select
from agentgit.model.ids import CommitId, RepoPath
from agentgit.model.record import DeadEndRecord, DebriefRecord, DecisionRecord, Json, Record
from agentgit.planning.nodes import Node
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.store.merge_fetched import never_fetched


class Origin(NamedTuple):
    """Those lines of a range that one commit and one session wrote."""

    line: Line  # the first of them
    numbers: list[int]
    author: str  # of the commit
    subject: str
    message: Record | None  # the reason that the commit gives

    def as_json(self) -> Json:
        return {
            "lines": self.numbers,
            "commit": self.line.commit,
            "author": self.author,
            "subject": self.subject,
            "session": self.line.session,
            "agent": self.line.agent,
            "message": self.message.as_json() if self.message else None,
        } | self.line.weaker_evidence()


class LineStory(NamedTuple):
    """For a range, the lists cover all its lines, and the single values are of the first."""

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
    origins: Sequence[Origin] = ()  # only for a range
    purpose: Sequence[Node] = ()  # its tasks, and the features and epics that those are part of
    lacks_records: bool = False  # the clone has never fetched any, so any line may be an agent's
    overview: Sequence[Status] = ()  # for want of reasons, the session's plan and outcome

    @property
    def last_number(self) -> int:
        return max((origin.numbers[-1] for origin in self.origins), default=self.line.number)

    def as_json(self) -> Json:
        fields = self._of_first_line() | {"purpose": [node.as_json() for node in self.purpose]}
        if self.origins:
            fields["end_line"] = self.last_number
            fields["origins"] = [origin.as_json() for origin in self.origins]
        return fields

    def _of_first_line(self) -> Json:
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
            "overview": [status.as_json() for status in self.overview],
            "written_in": self.written_in,
            "message": self.message.as_json() if self.message else None,
        } | self.line.weaker_evidence()


def line_story(view: RevisionView, path: RepoPath, number: int, count: int = 1) -> LineStory:
    """Of `count` lines from `number`. As with `blame -L`, a range may run past the end."""
    blamed = blame(view, path, read_on_use=True)
    if number > len(blamed.lines):
        raise AgentGitError(f"{path} has only {len(blamed.lines)} lines; choose one within it")
    lines = list(blamed.lines[number - 1 : number - 1 + count])
    line = lines[0]
    numbers = {each.number for each in lines}
    reasons = [reason.status for reason in blamed.reasons if not numbers.isdisjoint(reason.lines)]
    work = _other_work(view.index, lines, [status.record for status in reasons])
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
        _origins(view, blamed, lines) if count > 1 else (),
        purpose_of(view, path, lines, [status.record for status in reasons]),
        never_fetched(view.index.workspace, view.index.refs),
        () if reasons else overview_of(view, next((each for each in lines if each.session), line)),
    )


def _origins(view: RevisionView, blamed: Blame, lines: list[Line]) -> list[Origin]:
    messages = messages_of(view, {line.commit for line in lines if line.commit})
    origins: dict[tuple[str | None, ...], Origin] = {}
    for line in lines:
        key = line.commit, line.agent, line.session
        if key not in origins:
            commit = blamed.commit_of(line)
            author, subject = (commit.author, commit.subject) if commit else ("", "")
            message = messages.get(line.commit) if line.commit else None
            origins[key] = Origin(line, [], author, subject, message)
        origins[key].numbers.append(line.number)
    return list(origins.values())


def _other_work(index: Index, lines: list[Line], reasons: list[Record]) -> list[Record]:
    """The decisions, dead ends and debriefs of whoever wrote the lines or their reasons."""
    runs = {record.run for record in reasons}
    sessions = {record.session for record in reasons if record.session}
    runs.update(line.run for line in lines if line.run)
    sessions.update(line.session for line in lines if line.session)
    work = of_runs(index, runs)
    # A commit made after the debrief belongs to the session's next run.
    work += of_runs(index, {record.follows for record in work} - runs)
    if sessions and not any(isinstance(record, DebriefRecord) for record in work):
        work += select(index, Filter(kinds=["debrief"], sessions=sorted(sessions)))
    told = {record.id for record in reasons}
    others = {record.id: record for record in work if record.id not in told}
    wanted = (DecisionRecord, DeadEndRecord, DebriefRecord)
    return [record for record in others.values() if isinstance(record, wanted)]
