"""Gathers what the writer's session has done since its last debrief: records, commits and files."""

from typing import NamedTuple, TypeVar

from agentgit.errors import AgentGitError
from agentgit.git.commit_listing import (
    commit_subjects,
    commits_by_author,
    commits_mentioning,
    paths_changed_by,
)
from agentgit.index.debrief_queries import commits_named_by_records, records_of_run
from agentgit.index.index import Index
from agentgit.index.queries import later_first
from agentgit.model.ids import CommitId, RecordId, RunId, SessionId, printable
from agentgit.model.kinds import KINDS
from agentgit.model.record import ChangeRecord, QuestionRecord, Record, RiskRecord, SessionRecord
from agentgit.status.endings import Endings, answered_ids, endings_of
from agentgit.status.view import RevisionView
from agentgit.store.holds import current_holds, held_ids
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

_MAX_RUNS = 100

Kind = TypeVar("Kind", bound=Record)


class SessionWork(NamedTuple):
    """One session's work. Records and commits are oldest first."""

    session: SessionId
    by_agent: bool
    records: list[Record]  # its journal entries, and its records of authorship
    standing: list[Endings]  # the journal entries that nothing has superseded or retired
    answered: set[RecordId]
    commit_subjects: dict[CommitId, str]
    files: list[str]  # those that it changed

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        """Return its standing entries of one kind."""
        return [each.record for each in self.standing if isinstance(each.record, kind)]

    def unanswered(self, kind: type[Kind]) -> list[Kind]:
        return [record for record in self.of_kind(kind) if record.id not in self.answered]

    def reasons_for(self, path: str) -> list[Record]:
        """Return the standing entries that are anchored in a file, or that name it."""
        reasons = []
        for record in self.of_kind(Record):
            if isinstance(record, QuestionRecord | RiskRecord):
                continue
            words = f"{record.summary} {record.detail}".split()
            if path in record.paths or any(word.strip("`'\"(),.:;") == path for word in words):
                reasons.append(record)
        return reasons


def read_session_work(view: RevisionView) -> SessionWork:
    """Return the work of the writer's session. A session that has done none is refused."""
    index = view.index
    workspace = index.workspace
    session = Session(workspace)
    name = SessionId(session.name)
    records = _records_since_last_debrief(index, RunId(session.run))
    if not records:
        raise AgentGitError(
            "this session has no journal or commits to draft from; write with "
            "`git agent journal`, or give the debrief as a file"
        )
    commits = _own_commits(index, name, records)
    records = _without_held(workspace, records)
    entries = [record for record in records if record.kind in KINDS]
    files = paths_changed_by(workspace.repo, commits)
    for record in records:
        if isinstance(record, ChangeRecord):
            files.update(record.paths)
    return SessionWork(
        session=name,
        by_agent=workspace.writer.is_agent,
        records=records,
        standing=[endings for endings in endings_of(view, entries) if not endings.ended],
        answered=set(answered_ids(view, [entry.id for entry in entries])),
        commit_subjects=commit_subjects(workspace.repo, commits),
        files=sorted(set(map(printable, files))),
    )


def _without_held(workspace: Workspace, records: list[Record]) -> list[Record]:
    """A debrief is published, so it must not quote a record that is held, such as a captured one.

    A hold on the whole session or branch covers the debrief too, and so leaves nothing out.
    """
    holds = [hold for hold in current_holds(workspace) if hold.scope == "record"]
    held = held_ids(workspace, holds, records)
    if held:
        workspace.warn(f"the draft leaves out {len(held)} held record(s); see `git agent hold`")
    return [record for record in records if record.id not in held]


def _records_since_last_debrief(index: Index, run: RunId) -> list[Record]:
    """Go back from `run` through the runs that it follows, up to one that has a debrief."""
    records: list[Record] = []
    for _ in range(_MAX_RUNS):
        found = records_of_run(index, run) if run else []
        has_debrief = any(isinstance(record, SessionRecord) and record.source for record in found)
        if not found or (has_debrief and records):
            break
        records += [r for r in found if r.kind in KINDS or isinstance(r, ChangeRecord)]
        run = next((record.follows for record in found if record.follows), RunId(""))
    return later_first(records)[::-1]


def _own_commits(index: Index, session: SessionId, records: list[Record]) -> list[CommitId]:
    """Return the commits known to be an agent's own, or a person's since the session began."""
    repo = index.workspace.repo
    writer = index.workspace.writer
    head = repo.resolve("HEAD")
    if head is None:
        return []
    first = records[0]
    if writer.is_agent:
        found = commits_mentioning(repo, f"Agent-Session: {session}", first.head, head)
    else:
        authored = commits_by_author(repo, writer.author, f"{first.time[:19]}Z", first.head, head)
        by_agents = commits_named_by_records(index, authored)
        found = [commit for commit in authored if commit not in by_agents]
    named = dict.fromkeys(record.commit for record in records if record.commit)
    # One that was amended or rebased away is told by its successor, or by its files alone.
    still_here = [commit for commit in named if repo.is_ancestor(commit, head)]
    return list(dict.fromkeys([*still_here, *found]))
