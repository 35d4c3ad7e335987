"""An open interview: what was asked and answered, and the nodes and edges that came of it."""

from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from agentgit.model.ids import RecordId
from agentgit.model.record import Json


@dataclass
class DraftNode:
    """A node that is not in the graph yet."""

    type: str
    name: str
    title: str
    body: str = ""
    status: str = ""
    owner: str = ""
    like: str = ""  # what it may duplicate: a draft node's name, or a stored node's id

    def as_json(self) -> Json:
        return {key: value for key, value in asdict(self).items() if value and key != "like"}


class DraftEdge(NamedTuple):
    """Each end is a draft node's name, or a stored node's id."""

    source: str
    type: str
    target: str


class Exchange(NamedTuple):
    """A question and its answer."""

    id: str
    question: str
    answer: str


@dataclass
class Draft:
    id: str
    idea: str
    started: str
    root: str  # the name of the feature, among `nodes`
    nodes: dict[str, DraftNode]
    extends: RecordId | None = None  # the stored feature that the root turned out to be
    edges: list[DraftEdge] = field(default_factory=list)
    asked: dict[str, str] = field(default_factory=dict)  # each question put so far, by its id
    answers: list[Exchange] = field(default_factory=list)
    related: list[RecordId] = field(default_factory=list)  # past dead ends and decisions

    @property
    def feature(self) -> DraftNode:
        return self.nodes[self.root]

    def answer_to(self, question_id: str) -> str | None:
        """The latest answer, or None if there is none."""
        return next((each.answer for each in self.answers[::-1] if each.id == question_id), None)

    def link(self, edge: DraftEdge) -> None:
        if edge not in self.edges and edge.source != edge.target:
            self.edges.append(edge)

    def drop(self, name: str) -> None:
        """Remove a node, and its edges."""
        del self.nodes[name]
        self.edges = [edge for edge in self.edges if name not in (edge.source, edge.target)]

    def replace(self, name: str, other: str) -> None:
        """Remove a node, and give its edges to `other`."""
        edges, self.edges = self.edges, []
        for source, edge_type, target in edges:
            source = other if source == name else source
            target = other if target == name else target
            self.link(DraftEdge(source, edge_type, target))
        del self.nodes[name]

    def rename(self, old: str, new: str) -> None:
        node = self.nodes[old]
        self.replace(old, new)
        node.name = new
        self.nodes[new] = node
        if self.root == old:
            self.root = new

    def as_state(self) -> Json:
        return asdict(self)

    @classmethod
    def from_state(cls, state: Json) -> "Draft":
        draft = cls(**state)
        draft.nodes = {name: DraftNode(**node) for name, node in state["nodes"].items()}
        draft.edges = [DraftEdge(*edge) for edge in state["edges"]]
        draft.answers = [Exchange(*exchange) for exchange in state["answers"]]
        return draft
