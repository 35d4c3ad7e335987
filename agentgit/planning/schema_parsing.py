"""Reads schema files, with errors that name the file, the line and the key."""

import re
from collections.abc import Callable, Sequence
from itertools import product

from agentgit.model.kinds import kind_name
from agentgit.planning.graph_schema import EdgeRule, NodeType
from agentgit.workspace.config import Section, parse_section

MAX_TYPES = 200
MAX_RULES = 20_000  # one for each edge, pair of types and direction
_ANY_TYPE = "any"
_WORD = re.compile(r"[a-z][a-z0-9_]{0,39}")
_EDGE_KEYS = ("from", "name", "to", "reverse", "aliases", "reverse_aliases", "acyclic")

Rules = dict[tuple[str, str, str], EdgeRule]  # by source, name and target


def parse_schema(
    files: Sequence[tuple[str, bytes]], warn: Callable[[str], None]
) -> tuple[list[NodeType], list[EdgeRule]]:
    """Return what these files, each a name and its bytes, define together."""
    tops = [parse_section(data, name, None, "", warn) for name, data in files]
    types: dict[str, NodeType] = {}
    for top in tops:
        _add_types(types, top.only(("types", "edges")).section("types"))
    rules: Rules = {}
    for top in tops:
        for edge in top.sections("edges"):
            _add_edge(rules, edge.only(_EDGE_KEYS), list(types))
    return list(types.values()), list(rules.values())


def _add_types(types: dict[str, NodeType], section: Section) -> None:
    for key in section.values:
        name = _as_word(section, key, key)
        if name == _ANY_TYPE:
            raise section.error(key, "this word stands for every type; choose another")
        entry = section.section(key).only(("statuses", "needs_owner"))
        earlier = types.get(name, NodeType(name, (), False))
        statuses = tuple(dict.fromkeys(earlier.statuses + _words(entry, "statuses")))
        if name == "task" and name in types and statuses != earlier.statuses:
            raise entry.error("statuses", "a task's statuses follow from its moves; remove these")
        types[name] = NodeType(name, statuses, entry.flag("needs_owner", earlier.needs_owner))
        if len(types) > MAX_TYPES:
            raise section.error(key, f"there are over {MAX_TYPES} types; remove some")


def _add_edge(rules: Rules, edge: Section, types: list[str]) -> None:
    name = _word(edge, "name")
    reverse = _word(edge, "reverse")
    acyclic = edge.flag("acyclic")
    for source, target in product(_ends(edge, "from", types), _ends(edge, "to", types)):
        forward = EdgeRule(source, name, target, reverse, _words(edge, "aliases"), False, acyclic)
        backward = EdgeRule(target, reverse, source, name, _words(edge, "reverse_aliases"), True)
        for rule in (forward, backward):
            earlier = rules.setdefault((rule.source, rule.name, rule.target), rule)
            if earlier.reverse != rule.reverse:
                taken = f"{rule.source} {rule.name} {rule.target} has the reverse {earlier.reverse}"
                raise edge.error("name", f"{taken} already; choose another name")
        if len(rules) > MAX_RULES:
            raise edge.error("", f"the edges join over {MAX_RULES // 2} pairs; name fewer types")


def _ends(edge: Section, key: str, types: list[str]) -> Sequence[str]:
    named = _words(edge, key)
    if _ANY_TYPE in named:
        return types
    if not named or not set(named) <= set(types):
        raise edge.error(key, f"not a type; use {_ANY_TYPE}, or some of {', '.join(types)}")
    return named


def _word(section: Section, key: str) -> str:
    if not section.text(key):
        raise section.error(key, "it is missing; give a name")
    return _as_word(section, key, section.text(key))


def _words(section: Section, key: str) -> tuple[str, ...]:
    return tuple(_as_word(section, key, text) for text in section.texts(key))


def _as_word(section: Section, key: str, text: str) -> str:
    if not _WORD.fullmatch(kind_name(text)):
        raise section.error(key, "not a name; use up to 40 letters, digits and underscores")
    return kind_name(text)
