"""Finds what a session's records leave unsaid, as questions to put to its writer."""

from typing import NamedTuple

from agentgit.model.record import OutcomeRecord, PlanRecord, QuestionRecord, Record
from agentgit.writing.session_work import SessionWork

_MAX_FILES_ASKED = 20


class Gap(NamedTuple):
    """One question."""

    id: str  # the key of its answer
    gap: str  # unanswered-question, plan-without-outcome or file-without-reason
    about: str  # a record's id, or a path
    question: str


def find_gaps(work: SessionWork) -> list[Gap]:
    """Ask about open questions, plans with no outcome, and files changed for no stated reason."""
    gaps = []
    for asked in work.unanswered(QuestionRecord):
        question = f"Is there an answer yet? {asked.summary}"
        gaps.append(Gap(asked.short_id, "unanswered-question", asked.id, question))
    for plan in work.unanswered(PlanRecord):
        later = work.records[work.records.index(plan) :]
        if not any(_concludes(record, plan) for record in later):
            question = f"How did this plan turn out? {plan.summary}"
            gaps.append(Gap(plan.short_id, "plan-without-outcome", plan.id, question))
    unexplained = [path for path in work.files if not work.reasons_for(path)]
    for path in unexplained[:_MAX_FILES_ASKED]:
        gaps.append(Gap(path, "file-without-reason", path, f"Why did {path} change?"))
    return gaps


def _concludes(record: Record, plan: PlanRecord) -> bool:
    """Whether a later record says how the plan turned out. Another task's does not."""
    if not isinstance(record, OutcomeRecord) and record.move != "block":
        return False
    return not plan.task or not record.task or record.task == plan.task
