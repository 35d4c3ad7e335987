"""A draft seen together with the graph that it will join."""

from functools import cached_property
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.index.queries import in_given_order
from agentgit.index.words import plain_words
from agentgit.interview.draft import Draft, DraftNode
from agentgit.interview.gaps import PROBLEM, ROOT_TYPE, Gap, gaps_of
from agentgit.interview.wording import is_skip
from agentgit.model.ids import RecordId, short_id
from agentgit.model.markdown_parts import part_named, parts_of
from agentgit.model.record import Record
from agentgit.planning.graph import Graph
from agentgit.planning.node_values import folded_name, unused_name
from agentgit.planning.nodes import Node

_TO_A_SUBTASK = ("decomposes_to", "parent_of")
_EARLIER_WORK = "Earlier work"
_WORDS_OF_A_NAME = 4


class End(NamedTuple):
    """A draft node or a stored one."""

    key: str  # as a draft's edges name it
    type: str
    label: str
    title: str


class Plan:
    """It remembers what it works out, so make a new one after changing the draft."""

    def __init__(self, draft: Draft, graph: Graph) -> None:
        self.draft = draft
        self.graph = graph

    @cached_property
    def gaps(self) -> list[Gap]:
        return gaps_of(self.graph)

    @cached_property
    def stored(self) -> dict[RecordId, Node]:
        """The stored nodes that the draft refers to."""
        draft = self.draft
        keys = {end for edge in draft.edges for end in (edge.source, edge.target)}
        keys |= {node.like for node in draft.nodes.values()} | {draft.extends or ""}
        return self.graph.with_ids([RecordId(key) for key in keys - draft.nodes.keys() - {""}])

    @cached_property
    def extended(self) -> Node | None:
        """The stored feature that the interview adds to, if it is not about a new one."""
        return self.stored.get(self.draft.extends) if self.draft.extends else None

    @cached_property
    def related(self) -> list[Record]:
        return in_given_order(self.graph.index, self.draft.related)

    def end(self, key: str) -> End | None:
        """None for a stored node that has been forgotten since."""
        if node := self.draft.nodes.get(key):
            return End(key, node.type, node.name, node.title)
        stored = self.stored.get(RecordId(key))
        return _end_of(stored) if stored else None

    def find(self, typed: str) -> End:
        """The draft node with this name, or else the stored one with this name, ticket or id."""
        if node := self.draft.nodes.get(folded_name(typed)):
            return End(node.name, node.type, node.name, node.title)
        if stored := self.graph.get(typed):
            return _end_of(stored)
        raise AgentGitError(f"no node is named {typed[:80]!r}; add it to nodes, or mend the name")

    def namesake(self, node: DraftNode) -> Node | None:
        """The stored node that has this draft node's name."""
        if node.name == self.draft.root and self.extended:
            return None
        holders = self.graph.named(node.name)
        return next((stored for stored in holders if stored.status != "dropped"), None)

    def duplicate_of(self, node: DraftNode) -> End | None:
        if namesake := self.namesake(node):
            return _end_of(namesake)
        return self.end(node.like)

    def free_name(self, title: str) -> str:
        """A short name that neither the draft nor the graph has."""
        words = " ".join([word for word in plain_words(title) if len(word) > 1][:_WORDS_OF_A_NAME])
        return unused_name(words or title, self._is_taken)

    def _is_taken(self, name: str) -> bool:
        return name in self.draft.nodes or bool(self.graph.named(name))

    @cached_property
    def linked(self) -> dict[str, End]:
        """What the feature leads to. A task that only blocks another is no part of it."""
        steps: dict[str, list[End]] = {}
        for edge in self.draft.edges:
            source, target = self.end(edge.source), self.end(edge.target)
            if not source or not target:
                continue
            if rule := self.graph.schema.find_rule(source.type, edge.type, target.type):
                both_ways = (source, rule.name, target), (target, rule.reverse, source)
                for start, name, end in both_ways:
                    if end.type != "task" or name in _TO_A_SUBTASK:
                        steps.setdefault(start.key, []).append(end)
        waiting = [self.find(self.draft.root)]
        if self.extended:
            neighbours = self.graph.neighbours(self.extended)
            waiting += [_end_of(each.node) for each in neighbours if not each.node.ended]
        reached: dict[str, End] = {}
        while waiting:
            end = waiting.pop()
            if end.key not in reached:
                reached[end.key] = end
                waiting += steps.get(end.key, [])
        return reached

    def edge_from_root(self, node_type: str) -> str:
        """The usual edge from a feature to a node of this type; empty if the schema has none."""
        names = [gap.edge for gap in self.gaps if gap.id == node_type]
        rules = self.graph.schema.rules_from(ROOT_TYPE)
        names += [rule.name for rule in rules if rule.target == node_type]
        return names[0] if names else ""

    def text_for(self, gap: Gap) -> str:
        """What the plan says for a gap that a part of the feature's body fills."""
        written = self._written_body
        text = part_named(written, gap.heading) or self._answered(gap)
        if not text and gap.heading == PROBLEM and self.draft.feature.body != self.draft.idea:
            return parts_of(self.draft.feature.body)[0].text
        return text

    @cached_property
    def root_body(self) -> str:
        """The feature's body, with a part for each answer that it does not have a heading for."""
        parts = {gap.heading: self._answered(gap) for gap in self.gaps if gap.heading}
        lessons = []
        for record in self.related:
            answer = self.draft.answer_to(related_id(record)) or ""
            if len(answer.split()) > 1:  # a bare yes or no tells a reader nothing
                kind = record.kind.replace("_", " ")
                lessons.append(f"- On {kind} {record.short_id}: {' '.join(answer.split())}")
        parts[_EARLIER_WORK] = "\n".join(lessons)
        texts = [self._written_body]
        for heading, text in parts.items():
            is_written = part_named(self.draft.feature.body, heading) or text in self._written_body
            if text and not is_written:
                texts.append(f"## {heading}\n\n{text}")
        return "\n\n".join(filter(None, texts))

    @cached_property
    def _written_body(self) -> str:
        own = self.draft.feature.body
        if not self.extended:
            return own
        stored = self.extended.body
        return stored if own in stored else f"{stored}\n\n{own}".strip()

    def _answered(self, gap: Gap) -> str:
        """The answer to the challenge stands in for the one that was too vague."""
        for question_id in (gap.follow_up_id, gap.id):
            answer = self.draft.answer_to(question_id) or ""
            if not is_skip(answer):
                return answer
        return ""


def related_id(record: Record) -> str:
    """The id of the question about a past dead end or decision."""
    return f"past:{short_id(record.id)}"


def _end_of(node: Node) -> End:
    return End(node.id, node.type, node.label, node.title)
