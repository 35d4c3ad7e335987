"""Works out what is left to ask about a plan, which phase that puts it in, and what to ask now."""

from typing import NamedTuple

from agentgit.interview import wording
from agentgit.interview.draft import DraftNode
from agentgit.interview.gaps import PHASES, Gap
from agentgit.interview.plan import Plan, related_id
from agentgit.model.record import DeadEndRecord, Json, Record
from agentgit.model.token_count import clipped

QUESTIONS_A_TURN = 3
_MOST_CHOICES = 8
_QUOTE_TOKENS = 50
_CHALLENGE_ORDER = ("duplicate", "vague", "unlinked", "dead_end", "past_decision")
_NOT_LINKED = "it is not linked to the feature"
_FOLLOW_UPS = {
    wording.NO_NUMBER: "What is the number today, and what should it be?",
    wording.NO_REASON: "Why this, and what was the alternative?",
    wording.NOBODY: "Who exactly, and in what situation?",
    wording.NOT_SPECIFIC: "Can you give one concrete case?",
}


class Question(NamedTuple):
    id: str
    gap: str  # what is missing, or what kind of challenge this is
    question: str
    # The question as it is stored, if that differs. It quotes no record, since one may be held.
    for_the_record: str = ""
    node_type: str = ""  # of the nodes that the answer should become
    edge: str = ""  # from the feature to those nodes
    choices: tuple[str, ...] = ()
    required: bool = False

    @property
    def is_challenge(self) -> bool:
        return self.gap in _CHALLENGE_ORDER

    def as_json(self) -> Json:
        row = {"id": self.id, "gap": self.gap, "question": self.question}
        hints = {
            "challenge": self.is_challenge,
            "required": self.required,
            "type": self.node_type,
            "edge": self.edge,
            "choices": list(self.choices),
        }
        return row | {name: value for name, value in hints.items() if value}


class Assessment:
    """What a plan lacks. Each weakness is challenged once; if it stays, it is only marked."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._draft = plan.draft
        self.challenges: list[Question] = []
        self.open_gaps: dict[Gap, Question] = {}
        self.weak_nodes: dict[str, str] = {}  # why, by name
        self.weak_gaps: dict[str, str] = {}  # why, by id
        self._challenged: set[str] = set()  # draft nodes that cannot fill a gap yet
        for node in self._draft.nodes.values():
            self._check_node(node)
        unfilled = [gap for gap in plan.gaps if not self._check_gap(gap)]
        for record in plan.related:
            self._challenge(_about_past(record))
        self.challenges.sort(key=lambda question: _CHALLENGE_ORDER.index(question.gap))
        self.phase = next((gap.phase for gap in unfilled if gap.required), PHASES[-1])

    def open_questions(self) -> list[Question]:
        return [*self.challenges, *self.open_gaps.values()]

    def questions_now(self) -> list[Question]:
        """One challenge at most, this phase's gaps, and earlier ones that there was no room for."""
        questions = self.challenges[:1]
        if self.phase == PHASES[-1]:
            return questions
        earlier = PHASES[: PHASES.index(self.phase)]
        gaps = [gap for gap in self.open_gaps if gap.phase == self.phase]
        gaps += [g for g in self.open_gaps if g.phase in earlier and g.id not in self._draft.asked]
        return [*questions, *(self.open_gaps[gap] for gap in gaps)][:QUESTIONS_A_TURN]

    def _challenge(self, question: Question) -> bool:
        """Put a challenge, unless it has been answered. Return whether it was put."""
        is_new = self._draft.answer_to(question.id) is None
        if is_new:
            self.challenges.append(question)
        return is_new

    def _check_node(self, node: DraftNode) -> None:
        if other := self._plan.duplicate_of(node):
            question = (
                f"The {_spoken(node.type)} {_quoted(node.title)} looks like {other.label}, "
                f"{_quoted(other.title)}. Are they the same? If so, that one is used."
            )
            kept = f"Is {node.name} the same as a node that the plan has already?"
            choices = ("yes", "no")
            self.challenges.append(
                Question(f"duplicate:{node.name}", "duplicate", question, kept, choices=choices)
            )
        if node.name == self._draft.root:
            return
        if why := wording.vagueness(node.type, node.title, node.body):
            self.weak_nodes[node.name] = why
            question = f"The {_spoken(node.type)} {_quoted(node.title)} is vague: {why}."
            if self._challenge(
                Question(f"vague:{node.name}", "vague", f"{question} {_FOLLOW_UPS[why]}")
            ):
                self._challenged.add(node.name)
        if node.name not in self._plan.linked:
            self.weak_nodes.setdefault(node.name, _NOT_LINKED)
            if self._challenge(self._about_unlinked(node)):
                self._challenged.add(node.name)

    def _about_unlinked(self, node: DraftNode) -> Question:
        edge = self._plan.edge_from_root(node.type)
        question = f"The {_spoken(node.type)} {_quoted(node.title)} is not linked to the feature."
        if edge:
            question += f" Link it ({self._draft.root} {edge} {node.name}), or drop it?"
        else:
            question += " What does it belong to? Give an edge, or drop it."
        choices = ("link", "drop") if edge else ("drop",)
        return Question(f"unlinked:{node.name}", "unlinked", question, edge=edge, choices=choices)

    def _check_gap(self, gap: Gap) -> bool:
        """Note what is to be asked about a gap. Return whether the interview may move past it."""
        answer = self._draft.answer_to(gap.id)
        if gap.heading:
            if text := self._plan.text_for(gap):
                why = wording.vagueness(gap.id, text)
                return not why or self._follow_up(gap, text, why)
        else:
            linked = {key for key, end in self._plan.linked.items() if end.type == gap.id}
            drafted = {node.name for node in self._draft.nodes.values() if node.type == gap.id}
            if linked or drafted:
                return bool((linked | drafted) - self._challenged)
        if answer is None:
            self._open(gap)
            return False
        if wording.is_skip(answer):
            if gap.required:
                self.weak_gaps[gap.id] = "it was skipped"
            return True
        is_vague = gap.id == "metric" or wording.says_nothing(answer)
        return self._follow_up(gap, answer, wording.vagueness(gap.id, answer) if is_vague else "")

    def _open(self, gap: Gap) -> None:
        choices: tuple[str, ...] = ()
        if gap.id in ("epic", "persona", "constraint", "component"):  # features share these
            newest_first = self._plan.graph.nodes(gap.id)[::-1]
            choices = tuple(node.label for node in newest_first if not node.ended)[:_MOST_CHOICES]
        if choices or gap.id != "epic":
            node_type = gap.id if gap.edge else ""
            self.open_gaps[gap] = Question(
                gap.id, gap.id, gap.question, "", node_type, gap.edge, choices, gap.required
            )

    def _follow_up(self, gap: Gap, answer: str, why_vague: str) -> bool:
        """Challenge an answer that is vague, or that no node came of."""
        if why_vague:
            self.weak_gaps[gap.id] = why_vague
            kind = "vague"
            question = f"{_quoted(answer)} is vague: {why_vague}. {_FOLLOW_UPS[why_vague]}"
        else:
            self.weak_gaps[gap.id] = "no node came of the answer"
            kind = "unlinked"
            question = f"{_quoted(answer)} is not in the plan yet. "
            question += f"Which {_spoken(gap.id)} should be added for it?"
        node_type = gap.id if gap.edge else ""
        return not self._challenge(
            Question(gap.follow_up_id, kind, question, node_type=node_type, edge=gap.edge)
        )


def _about_past(record: Record) -> Question:
    day = record.time[:10]
    if isinstance(record, DeadEndRecord):
        ask = "What is different this time?"
        question = f"Something like this failed on {day}: {_quoted(record.summary)}"
        failure = clipped(record.failure_mode, _QUOTE_TOKENS).removesuffix(".")
        question += f' [{record.short_id}]. Its record says: "{failure}". {ask}'
        kept = f"Dead end {record.short_id} is like this. {ask}"
        return Question(related_id(record), "dead_end", question, kept)
    ask = "Does the feature rest on it? If it goes against it, say why."
    question = f"A decision of {day} may bear on this: {_quoted(record.summary)}"
    question += f" [{record.short_id}]. {ask}"
    kept = f"Decision {record.short_id} may bear on this. {ask}"
    return Question(related_id(record), "past_decision", question, kept, choices=("yes", "no"))


def _spoken(node_type: str) -> str:
    return node_type.replace("_", " ").replace("api ", "API ")


def _quoted(text: str) -> str:
    return f'"{clipped(text, _QUOTE_TOKENS)}"'
