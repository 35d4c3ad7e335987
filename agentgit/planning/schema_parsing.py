"""Reads schema files, with errors that name the file, the line and the key."""

import re
from collections.abc import Sequence
from itertools import product

from agentgit.errors import AgentGitError
from agentgit.model.kinds import kind_name
from agentgit.model.record import Json
from agentgit.planning.graph_schema import EdgeRule, NodeType
from agentgit.workspace.yaml_file import parse_yaml

MAX_TYPES = 200
MAX_RULES = 20_000  # one for each edge, pair of types and direction
_ANY_TYPE = "any"
_WORD = re.compile(r"[a-z][a-z0-9_]{0,39}")
_EDGE_KEYS = ("from", "name", "to", "reverse", "aliases", "reverse_aliases", "acyclic")

Rules = dict[tuple[str, str, str], EdgeRule]  # by source, name and target


class _Part:
    """A mapping in a schema file. `place` is its dotted key."""

    def __init__(self, file: str, lines: dict[str, int], place: str, values: object) -> None:
        self._file = file
        self._lines = lines
        self._place = place
        if values is not None and not isinstance(values, dict):
            raise self.error("", "wrong type; write `key: value` lines")
        self.values: Json = values or {}

    def error(self, key: str, problem: str) -> AgentGitError:
        place = self._dotted(key)
        line = self._lines.get(place) or self._lines.get(self._place, 1)
        return AgentGitError(f"{self._file}:{line}: {place}: {problem}")

    def only(self, *keys: str) -> "_Part":
        for key in self.values:
            if key not in keys:
                raise self.error(key, f"unknown key; use one of {', '.join(keys)}")
        return self

    def part(self, key: str) -> "_Part":
        return _Part(self._file, self._lines, self._dotted(key), self.values.get(key))

    def parts(self, key: str) -> list["_Part"]:
        items = self.values.get(key) or []
        if not isinstance(items, list):
            raise self.error(key, "wrong type; write a list of `- key: value` items")
        places = (self._dotted(f"{key}.{number}") for number in range(len(items)))
        return [_Part(self._file, self._lines, *pair) for pair in zip(places, items, strict=True)]

    def as_word(self, key: str, value: object) -> str:
        if value is None:
            raise self.error(key, "it is missing; give a name")
        if not isinstance(value, str) or not _WORD.fullmatch(kind_name(value)):
            raise self.error(key, "not a name; use up to 40 letters, digits and underscores")
        return kind_name(value)

    def word(self, key: str) -> str:
        return self.as_word(key, self.values.get(key))

    def words(self, key: str) -> tuple[str, ...]:
        """A list of names. One may stand alone."""
        value = self.values.get(key)
        if value is None:
            return ()
        items = value if isinstance(value, list) else [value]
        return tuple(self.as_word(key, item) for item in items)

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.values.get(key, default)
        if not isinstance(value, bool):
            raise self.error(key, "wrong type; write true or false")
        return value

    def _dotted(self, key: str) -> str:
        return ".".join(filter(None, (self._place, key)))


def parse_schema(files: Sequence[tuple[str, bytes]]) -> tuple[list[NodeType], list[EdgeRule]]:
    """Return what these files, each a name and its bytes, define together."""
    tops = []
    for name, data in files:
        values, lines = parse_yaml(data, name)
        tops.append(_Part(name, lines, "", values).only("types", "edges"))
    types: dict[str, NodeType] = {}
    for top in tops:
        _add_types(types, top.part("types"))
    rules: Rules = {}
    for top in tops:
        for edge in top.parts("edges"):
            _add_edge(rules, edge.only(*_EDGE_KEYS), list(types))
    return list(types.values()), list(rules.values())


def _add_types(types: dict[str, NodeType], section: _Part) -> None:
    for key in section.values:
        name = section.as_word(key, key)
        if name == _ANY_TYPE:
            raise section.error(key, "this word stands for every type; choose another")
        entry = section.part(key).only("statuses", "needs_owner")
        earlier = types.get(name, NodeType(name, (), False))
        statuses = tuple(dict.fromkeys(earlier.statuses + entry.words("statuses")))
        if name == "task" and name in types and statuses != earlier.statuses:
            raise entry.error("statuses", "a task's statuses follow from its moves; remove these")
        types[name] = NodeType(name, statuses, entry.flag("needs_owner", earlier.needs_owner))
        if len(types) > MAX_TYPES:
            raise section.error(key, f"there are over {MAX_TYPES} types; remove some")


def _add_edge(rules: Rules, edge: _Part, types: list[str]) -> None:
    name = edge.word("name")
    reverse = edge.word("reverse")
    acyclic = edge.flag("acyclic")
    for source, target in product(_ends(edge, "from", types), _ends(edge, "to", types)):
        forward = EdgeRule(source, name, target, reverse, edge.words("aliases"), False, acyclic)
        backward = EdgeRule(target, reverse, source, name, edge.words("reverse_aliases"), True)
        for rule in (forward, backward):
            earlier = rules.setdefault((rule.source, rule.name, rule.target), rule)
            if earlier.reverse != rule.reverse:
                taken = f"{rule.source} {rule.name} {rule.target} has the reverse {earlier.reverse}"
                raise edge.error("name", f"{taken} already; choose another name")
        if len(rules) > MAX_RULES:
            raise edge.error("", f"the edges join over {MAX_RULES // 2} pairs; name fewer types")


def _ends(edge: _Part, key: str, types: list[str]) -> Sequence[str]:
    named = edge.words(key)
    if _ANY_TYPE in named:
        return types
    if not named or not set(named) <= set(types):
        raise edge.error(key, f"not a type; use {_ANY_TYPE}, or some of {', '.join(types)}")
    return named
