"""Which types of node there are, their statuses, and the edges allowed between them."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.kinds import kind_name

SCHEMA_FILE = ".agentgit/schema.yaml"
_TYPE_ALIASES = {"question": "open_question"}
_MAX_QUOTED = 40


class NodeType(NamedTuple):
    name: str
    statuses: tuple[str, ...]  # the first is the default. With none, any word is accepted
    needs_owner: bool


class EdgeRule(NamedTuple):
    """Says that a node of type `source` may have the edge `name` to one of type `target`."""

    source: str
    name: str
    target: str
    reverse: str  # its name as seen from the target
    aliases: tuple[str, ...] = ()
    is_reversed: bool = False  # whether it is stored the other way round
    acyclic: bool = False


class Schema:
    """Its lookups take a word as typed, and refuse a wrong one with those that are allowed."""

    def __init__(self, types: Iterable[NodeType], rules: Iterable[EdgeRule]) -> None:
        self.types = {each.name: each for each in types}
        self._rules: dict[str, list[EdgeRule]] = {}
        for rule in rules:
            self._rules.setdefault(rule.source, []).append(rule)

    def node_type(self, typed: str) -> NodeType:
        name = kind_name(typed)
        found = self.types.get(name) or self.types.get(_TYPE_ALIASES.get(name, ""))
        if found is None:
            allowed = ", ".join(self.types)
            raise AgentGitError(f"{typed[:_MAX_QUOTED]!r} is not a type; use one of {allowed}")
        return found

    def status(self, node_type: str, typed: str) -> str:
        """Return the status as it is stored. An empty one stands for the type's first."""
        statuses = self.node_type(node_type).statuses
        status = kind_name(typed)
        if not statuses:
            return status
        if status and status not in statuses:
            raise AgentGitError(
                f"{typed[:_MAX_QUOTED]!r} is not a status of the type {node_type}; "
                f"use one of {', '.join(statuses)}"
            )
        return status or statuses[0]

    @cached_property
    def edge_names(self) -> list[str]:
        """Every name and alias of an edge, in alphabetical order."""
        rules = [rule for rules in self._rules.values() for rule in rules]
        return sorted({name for rule in rules for name in (rule.name, *rule.aliases)})

    def edge_name(self, typed: str) -> str:
        """Return the name of an edge between any two types."""
        name = kind_name(typed)
        if name not in self.edge_names:
            allowed = ", ".join(self.edge_names)
            raise AgentGitError(f"{typed[:_MAX_QUOTED]!r} is not an edge; use one of {allowed}")
        return name

    def rules_from(self, node_type: str) -> list[EdgeRule]:
        """Return every edge that a node of this type may have, reverses included."""
        return self._rules.get(node_type, [])

    def find_rule(self, source: str, edge: str, target: str) -> EdgeRule | None:
        name = kind_name(edge)
        for rule in self.rules_from(source):
            if rule.target == target and (name == rule.name or name in rule.aliases):
                return rule
        return None

    def rule(self, source: str, edge: str, target: str) -> EdgeRule:
        if found := self.find_rule(source, edge, target):
            return found
        problem = f"{edge[:_MAX_QUOTED]!r} is not an edge from {source} to {target}"
        rules = self.rules_from(source)
        if between := [rule.name for rule in rules if rule.target == target]:
            raise AgentGitError(f"{problem}; use {' or '.join(between)}")
        allowed = ", ".join(f"{rule.name} {rule.target}" for rule in rules) or "none"
        raise AgentGitError(f"{problem}; the edges from {source} are: {allowed}")
