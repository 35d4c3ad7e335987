"""Where an interview stands, as a front end shows it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from agentgit.interview.draft import DraftEdge, DraftNode, Exchange
from agentgit.interview.plan import Plan
from agentgit.interview.questions import Assessment, Question
from agentgit.model.record import Json, Record

State = Literal["open", "committed", "abandoned"]


class Turn(NamedTuple):
    interview: str
    state: State
    phase: str
    feature: str  # its name
    title: str
    answers: Sequence[Exchange]
    weak: dict[str, str]  # why, by the name of a node or the id of a gap
    questions: Sequence[Question] = ()  # those to ask now
    open_ids: Sequence[str] = ()  # of every question that still has no answer
    nodes: Sequence[DraftNode] = ()
    edges: Sequence[DraftEdge] = ()  # with their ends as a person would name them
    related: Sequence[Record] = ()
    record: Record | None = None  # the outcome that ended it

    def as_json(self) -> Json:
        return {
            "interview": self.interview,
            "phase": self.phase,
            "questions": [question.as_json() for question in self.questions],
            "state": self.state,
            "feature": self.feature,
            "title": self.title,
            "open": list(self.open_ids),
            "weak": self.weak,
            "related": [{"id": r.id, "kind": r.kind, "summary": r.summary} for r in self.related],
            "nodes": [node.as_json() for node in self.nodes],
            "edges": [{"from": e.source, "type": e.type, "to": e.target} for e in self.edges],
            "answers": [exchange._asdict() for exchange in self.answers],
            "record": self.record.id if self.record else None,
        }


def turn_of(plan: Plan) -> Turn:
    draft = plan.draft
    assessment = Assessment(plan)
    edges = []
    for edge in draft.edges:
        source, target = plan.end(edge.source), plan.end(edge.target)
        if source and target:
            edges.append(DraftEdge(source.label, edge.type, target.label))
    return Turn(
        interview=draft.id,
        state="open",
        phase=assessment.phase,
        feature=draft.root,
        title=draft.feature.title,
        answers=draft.answers,
        weak=assessment.weak_gaps | assessment.weak_nodes,
        questions=assessment.questions_now(),
        open_ids=[question.id for question in assessment.open_questions()],
        nodes=list(draft.nodes.values()),
        edges=edges,
        related=plan.related,
    )
