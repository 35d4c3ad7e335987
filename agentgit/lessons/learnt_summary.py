"""Sums up what history has taught this clone, and what it could not see."""

from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.index.learnt_queries import count_agent_commits, count_derived, newest_derived
from agentgit.lessons.decision_files import DecisionFile
from agentgit.lessons.learn import learning_state
from agentgit.model.derived import NO_REASON
from agentgit.model.ids import RepoPath
from agentgit.model.record import Json, Record
from agentgit.status.endings import endings_of
from agentgit.status.view import RevisionView


class Learnt(NamedTuple):
    """Totals for the clone, and not for the last run alone."""

    commits: int
    new_commits: int  # read by this run
    dead_ends: int  # that stand
    ended_dead_ends: int
    decisions: int
    commit_messages: int
    agent_commits: int
    odd_messages: int
    skipped_files: list[RepoPath]
    unseen_reverts: int
    shallow: bool
    partial: bool
    example: Record | None  # something worth showing first

    def as_json(self) -> Json:
        return self._asdict() | {"example": self.example.id if self.example else None}


def sum_up(index: Index, new_commits: int) -> Learnt:
    state = learning_state(index)
    repo = index.workspace.repo
    counts = count_derived(index)
    lessons = newest_derived(index, ["dead_end", "decision"])
    with RevisionView(index) as view:
        standing = [each.record for each in endings_of(view, lessons) if not each.ended]
    dead_ends = [record for record in standing if record.kind == "dead_end"]
    explained = [record for record in dead_ends if record.field_text("failure_mode") != NO_REASON]
    examples = explained or standing or newest_derived(index, ["commit"], 1)
    files = state.decision_files.items()
    return Learnt(
        commits=state.commits,
        new_commits=new_commits,
        dead_ends=len(dead_ends),
        ended_dead_ends=counts.get("dead_end", 0) - len(dead_ends),
        decisions=counts.get("decision", 0),
        commit_messages=counts.get("commit", 0),
        agent_commits=count_agent_commits(index),
        odd_messages=len(state.odd_messages),
        skipped_files=sorted(path for path, row in files if not DecisionFile._make(row).records),
        unseen_reverts=len(state.unseen_reverts),
        shallow=repo.is_shallow,
        partial=repo.is_partial,
        example=examples[0] if examples else None,
    )
