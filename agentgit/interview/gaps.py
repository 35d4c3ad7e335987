"""What a feature's plan should hold, phase by phase, and the question that asks for each thing."""

from typing import NamedTuple

from agentgit.planning.graph import Graph

PHASES = ("discovery", "product", "technical", "decomposition", "review")
ROOT_TYPE = "feature"
PROBLEM = "Problem"


class Gap(NamedTuple):
    """It is filled by a part of the feature's body, or by a node that the feature links to."""

    id: str
    phase: str
    question: str
    required: bool = False
    heading: str = ""  # of the part
    edge: str = ""  # from the feature to the node, whose type is the gap's id

    @property
    def follow_up_id(self) -> str:
        """The id of the challenge to an answer that did not fill it."""
        return f"{self.id}-again"


_GAPS = (
    Gap(
        "problem",
        "discovery",
        "What goes wrong today without this, and how do people cope?",
        required=True,
        heading=PROBLEM,
    ),
    Gap("scope", "discovery", "What should it leave out, on purpose?", heading="Out of scope"),
    Gap("epic", "discovery", "Is it part of a larger effort?", edge="child_of"),
    Gap(
        "persona",
        "product",
        "Who needs this most, and what are they trying to get done?",
        required=True,
        edge="serves",
    ),
    Gap(
        "metric",
        "product",
        "Which number will show that it worked, and what should that number reach?",
        required=True,
        edge="measured_by",
    ),
    Gap(
        "constraint",
        "product",
        "Which limits must it keep to, such as compatibility, speed, law or a date?",
        edge="constrained_by",
    ),
    Gap("risk", "product", "Suppose it ships and fails. What went wrong?", edge="has_risk"),
    Gap(
        "decision",
        "technical",
        "What is the main design choice, and why that over the alternative?",
        required=True,
        edge="depends_on",
    ),
    Gap("component", "technical", "Which parts of the system does it change or use?", edge="uses"),
    Gap(
        "api_surface",
        "technical",
        "What will others come to rely on, such as a command, an endpoint or a file format?",
        edge="exposes",
    ),
    Gap(
        "task",
        "decomposition",
        "What are the steps, each small enough to review alone?",
        required=True,
        edge="decomposes_to",
    ),
    Gap(
        "open_question",
        "decomposition",
        "What is still unknown that could change the plan?",
        edge="has_question",
    ),
)
_NOT_ASKED_FOR = (ROOT_TYPE, "insight", "note")


def gaps_of(graph: Graph) -> list[Gap]:
    """The gaps, with one more for each type that the project's schema lets a feature link to."""
    gaps = {gap.id: gap for gap in _GAPS}
    for rule in graph.schema.rules_from(ROOT_TYPE):
        if rule.target not in gaps and rule.target not in _NOT_ASKED_FOR:
            question = f"Which {rule.target.replace('_', ' ')} goes with it, if any?"
            gaps[rule.target] = Gap(rule.target, "technical", question, edge=rule.name)
    return list(gaps.values())
