"""Loose ends in the records."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.queries import field, records_where, replacements
from agentgit.model.kinds import KINDS
from agentgit.planning.tasks import journal_of, list_tasks
from agentgit.status.links import RELATIONS, all_conflicts
from agentgit.workspace.session import Session
from agentgit.workspace.writer import Writer

ERROR, WARNING = "error", "warning"


class Problem(NamedTuple):
    level: str
    rule: str
    message: str  # the cause, then the remedy
    records: list[str]


def lint(index: Index) -> list[Problem]:
    """Errors first."""
    checks = (_conflicts, _debrief_conflicts, _dangling_links, _tasks, _open_sessions)
    problems = [problem for check in checks for problem in check(index)]
    return sorted(problems, key=lambda problem: problem.level != ERROR)


def _conflicts(index: Index) -> Iterator[Problem]:
    for conflict in all_conflicts(index):
        yield Problem(ERROR, "conflict", f"{conflict}; {conflict.remedy}", conflict.rivals)


def _debrief_conflicts(index: Index) -> Iterator[Problem]:
    """Two clones stored different debriefs under one path."""
    for loser in records_where(index, "r.kind = 'debrief' AND r.path LIKE '.conflicts/%'"):
        path = loser.field_text("conflicts_with")
        winners = records_where(index, "r.kind = 'debrief' AND r.path = ?", [path])
        rivals = [record.id for record in (*winners, loser)]
        if winners and not replacements(index, rivals):
            names = " and ".join(key[:10] for key in rivals)
            message = f"{names} are both {path}; retire one, or supersede them with a debrief"
            yield Problem(ERROR, "conflict", message, rivals)


def _dangling_links(index: Index) -> Iterator[Problem]:
    """A link to a record that was forgotten on purpose is no fault."""
    sql = f"""SELECT id, rel, target FROM (
            SELECT r.id, l.rel, l.target FROM links l CROSS JOIN records r USING (n)
            WHERE l.rel IN {(*RELATIONS, "after", "source")!r}
            UNION ALL SELECT id, 'task', task FROM records WHERE task != '') AS link
        WHERE NOT EXISTS (SELECT 1 FROM entries e WHERE e.id = link.target)
        AND NOT EXISTS (SELECT 1 FROM links f WHERE f.target = link.target AND f.rel = 'forgets')
        AND NOT EXISTS (SELECT 1 FROM links f WHERE f.target = link.id AND f.rel = 'retires')"""
    for key, how, target in index.query(sql):
        cause = f"{key[:10]} names {target[:10]} ({how}), which is not here"
        remedy = "run `git agent fetch`, or ask its author to push"
        yield Problem(ERROR, "dangling-link", f"{cause}; {remedy}", [key])


def _tasks(index: Index) -> Iterator[Problem]:
    for task in list_tasks(index):
        name = task.record.short_id
        if task.clash:
            remedy = f"settle it with `git agent task start {name} --force`, block or done"
            yield Problem(ERROR, "task-clash", f"{task.clash_text()}; {remedy}", [task.id])
        if task.status == "in_progress" and len(journal_of(index, task)) <= len(task.moves):
            message = f"task {name} is in progress with no journal; write with --task {name}"
            yield Problem(WARNING, "silent-task", message, [task.id])


def _open_sessions(index: Index) -> Iterator[Problem]:
    """Agents' runs with a journal and no close. The caller's own is still going on."""
    closing = f"""r.kind = 'session' OR (r.kind = 'outcome' AND {field("final")})"""
    sql = f"""SELECT id, agent, author, {field("session")}, max(time) FROM records r
        WHERE +kind IN {tuple(KINDS)!r} AND run NOT IN ('', ?)
        AND run NOT IN (SELECT run FROM entries r WHERE {closing}) GROUP BY run ORDER BY 5"""
    for key, agent, author, session, time in index.query(sql, [Session(index.workspace).run]):
        if agent != Writer(author).agent:
            cause = f"session {agent}/{session}, last active on {time[:10]}, was never closed"
            remedy = "end it with a debrief, or `git agent session close`"
            yield Problem(WARNING, "open-session", f"{cause}; {remedy}", [key])
