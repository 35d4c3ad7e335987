"""YAML as plain JSON values, with the line of every key."""

import json
from typing import Any, NamedTuple

import yaml

from agentgit.errors import AgentGitError
from agentgit.model.encoding import MAX_NESTING
from agentgit.model.record import Json

MAX_VALUES = 50_000  # counted with aliases expanded
_PLAIN_TAGS = tuple(f"tag:yaml.org,2002:{tag}" for tag in ("null", "bool", "int", "float"))


class YamlFile(NamedTuple):
    """The mapping at the top of a file. Keys are lower-cased."""

    values: Json
    lines: dict[str, int]  # by dotted key, as in `hooks.pre-commit.0.name`


def parse_yaml(data: bytes, name: str) -> YamlFile:
    """Parse a file, with errors that begin with its `name` and, where known, the line."""
    try:
        converter = _Converter(data.decode(json.detect_encoding(data)))
        values = converter.document()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise AgentGitError(f"{name}:{line}: not UTF-8; save the file as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "indent with spaces, and quote text that starts with * or holds ': '"
        raise AgentGitError(f"{name}:{line}: {error.problem}; {hint}") from None
    except (yaml.YAMLError, ValueError, LookupError) as error:
        raise AgentGitError(f"{name}: {str(error).splitlines()[0]}; mend the YAML") from None
    except RecursionError:
        raise AgentGitError(f"{name}: nested over {MAX_NESTING} deep; flatten it") from None
    if values is not None and not isinstance(values, dict):
        raise AgentGitError(f"{name}:1: not a mapping; write `key: value` lines")
    return YamlFile(values or {}, converter.lines)


class _Converter:
    """Turns YAML's nodes into values. `yaml.safe_load` would lose the lines, and has no limits."""

    def __init__(self, text: str) -> None:
        self._loader = yaml.SafeLoader(text)
        self.lines: dict[str, int] = {}

    def document(self) -> Any:
        top = self._loader.get_single_node()
        return None if top is None else self._value(top, "", 0)

    def _value(self, node: yaml.Node, name: str, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise RecursionError
        if len(self.lines) > MAX_VALUES:
            raise ValueError(f"it has over {MAX_VALUES} values")
        if isinstance(node, yaml.ScalarNode):
            return self._loader.construct_object(node) if node.tag in _PLAIN_TAGS else node.value
        if isinstance(node, yaml.SequenceNode):
            return [
                self._value(item, self._note_line(name, str(n), item), depth + 1)
                for n, item in enumerate(node.value)
            ]
        return self._mapping(node, name, depth)

    def _mapping(self, node: yaml.Node, name: str, depth: int) -> Json:
        own: Json = {}
        for key_node, value_node in node.value:
            if not isinstance(key_node, yaml.ScalarNode):
                raise _error_at(key_node, "a key is not text")
            key = key_node.value.lower()
            if key in own:
                raise _error_at(key_node, f"the key {key!r} is given twice")
            own[key] = self._value(value_node, self._note_line(name, key, key_node), depth + 1)
        inherited = _merge_bases(own.pop("<<", []))
        return inherited | own

    def _note_line(self, parent: str, key: str, node: yaml.Node) -> str:
        """Note where a key stands, and return its dotted name."""
        name = f"{parent}.{key}" if parent else key
        self.lines[name] = node.start_mark.line + 1
        return name


def _merge_bases(bases: object) -> Json:
    """What a `<<` key brings in: one mapping, or several of which the earlier wins."""
    merged: Json = {}
    for base in reversed(bases if isinstance(bases, list) else [bases]):
        if not isinstance(base, dict):
            raise ValueError("`<<` takes a mapping")
        merged |= base
    return merged


def _error_at(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
