"""YAML as plain JSON values, with the line of every key."""

from __future__ import annotations

from typing import Any

import yaml

from agentgit.errors import AgentGitError
from agentgit.model.encoding import MAX_NESTING
from agentgit.model.record import Json
from agentgit.workspace.text import encoding_of

MAX_VALUES = 50_000  # counted with aliases expanded
_PLAIN_TAGS = tuple(f"tag:yaml.org,2002:{tag}" for tag in ("null", "bool", "int", "float"))


def parse_yaml(data: bytes, name: str) -> tuple[Json, dict[str, int]]:
    """The top mapping, and each dotted key's line. Keys are lower-cased."""
    try:
        loader = yaml.SafeLoader(data.decode(encoding_of(data)))
        top = loader.get_single_node()
        lines: dict[str, int] = {}
        values = None if top is None else _convert(loader, top, "", 0, lines)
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
    return values or {}, lines


def _convert(
    loader: yaml.SafeLoader, node: yaml.Node, name: str, depth: int, lines: dict[str, int]
) -> Any:
    if depth > MAX_NESTING:
        raise RecursionError
    if len(lines) > MAX_VALUES:
        raise ValueError(f"it has over {MAX_VALUES} values")
    if isinstance(node, yaml.ScalarNode):
        return loader.construct_object(node) if node.tag in _PLAIN_TAGS else node.value

    def child(key: str, marked: yaml.Node, value: yaml.Node) -> Any:
        dotted = f"{name}.{key}" if name else key
        lines[dotted] = marked.start_mark.line + 1
        return _convert(loader, value, dotted, depth + 1, lines)

    if isinstance(node, yaml.SequenceNode):
        return [child(str(n), item, item) for n, item in enumerate(node.value)]
    merged: Json = {}
    own: Json = {}
    for key_node, value in node.value:
        key = key_node.value.lower() if isinstance(key_node, yaml.ScalarNode) else None
        if key is None or key in own:
            problem = f"the key {key!r} is given twice" if key else "a key is not text"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=key_node.start_mark)
        own[key] = child(key, key_node, value)
    bases = own.pop("<<", [])
    for base in reversed(bases if isinstance(bases, list) else [bases]):
        if not isinstance(base, dict):
            raise ValueError("`<<` takes a mapping")
        merged |= base
    return merged | own
