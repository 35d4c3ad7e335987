"""Finding loose ends in the records."""

from collections.abc import Iterator
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.lint_queries import (
    dangling_links,
    debriefs_at,
    displaced_debriefs,
    last_entries_of_open_runs,
)
from agentgit.index.queries import records_by_id
from agentgit.model.ids import RecordId, short_id, short_session
from agentgit.model.pulled import is_pulled
from agentgit.model.record import Json
from agentgit.planning.tasks import all_tasks, journal_of
from agentgit.status.conflicts import all_conflicts
from agentgit.status.endings import endings_of
from agentgit.status.link_graph import RELATIONS
from agentgit.status.view import RevisionView
from agentgit.workspace.session import Session
from agentgit.workspace.writer import Writer

ERROR = "error"
WARNING = "warning"


class Problem(NamedTuple):
    level: str
    rule: str
    message: str  # the cause, then the remedy
    records: list[RecordId]
    open_session: str = ""  # as `agent/session`, if that is the problem

    @property
    def is_error(self) -> bool:
        return self.level == ERROR

    def as_json(self) -> Json:
        return {name: value for name, value in self._asdict().items() if name != "open_session"}


def lint(index: Index) -> list[Problem]:
    """Every loose end, errors first."""
    problems: list[Problem] = []
    with RevisionView(index) as view:
        for check in (_conflicts, _debrief_conflicts, _dangling_links, _tasks, _open_sessions):
            problems += check(view)
    return sorted(problems, key=lambda problem: not problem.is_error)


def _conflicts(view: RevisionView) -> Iterator[Problem]:
    for conflict in all_conflicts(view):
        yield Problem(ERROR, "conflict", f"{conflict}; {conflict.remedy}", conflict.rivals)


def _debrief_conflicts(view: RevisionView) -> Iterator[Problem]:
    """Two clones stored different debriefs under one path."""
    for displaced in displaced_debriefs(view.index):
        path = displaced.conflicts_with
        rivals = [*debriefs_at(view.index, path), displaced]
        if len(rivals) == 1 or any(endings.ended for endings in endings_of(view, rivals)):
            continue
        names = " and ".join(rival.short_id for rival in rivals)
        message = f"{names} are both {path}; retire one, or supersede them with a debrief"
        yield Problem(ERROR, "conflict", message, [rival.id for rival in rivals])


def _dangling_links(view: RevisionView) -> Iterator[Problem]:
    """A link is no fault if its target was forgotten on purpose, or if its holder is retired."""
    links = dangling_links(view.index, (*RELATIONS, "after", "source"))
    holders = records_by_id(view.index, {link.holder for link in links})
    retired = {endings.record.id for endings in endings_of(view, holders) if endings.retired_by}
    for holder, relation, target in links:
        if holder not in retired:
            cause = f"{short_id(holder)} names {short_id(target)} ({relation}), which is not here"
            remedy = "run `git agent fetch`, or ask its author to push"
            yield Problem(ERROR, "dangling-link", f"{cause}; {remedy}", [holder])


def _tasks(view: RevisionView) -> Iterator[Problem]:
    for task in all_tasks(view):
        name = task.record.short_id
        if task.clash:
            remedy = f"settle it with `git agent task start {name} --force`, block or done"
            yield Problem(ERROR, "task-clash", f"{task.clash_text()}; {remedy}", [task.id])
        if task.status == "in_progress" and len(journal_of(view.index, task)) <= len(task.moves):
            message = f"task {name} is in progress with no journal; write with --task {name}"
            yield Problem(WARNING, "silent-task", message, [task.id])


def _open_sessions(view: RevisionView) -> Iterator[Problem]:
    """Agents' runs with a journal and no close. The caller's own is still going on."""
    own_run = Session(view.index.workspace).run
    for entry in last_entries_of_open_runs(view.index, except_run=own_run):
        is_a_persons = entry.agent == Writer(entry.author).agent
        if is_a_persons or is_pulled(entry):
            continue
        session = f"{entry.agent}/{entry.session}"
        short_name = f"{entry.agent}/{short_session(entry.session)}"
        cause = f"session {session}, last active on {entry.time[:10]}, was never closed"
        remedy = f"end it with a debrief, or `git agent session close {short_name}`"
        yield Problem(WARNING, "open-session", f"{cause}; {remedy}", [entry.id], short_name)
