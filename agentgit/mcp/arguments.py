"""Checks the arguments of a tool call against its schema."""

from typing import Any

import jsonschema  # type: ignore[import-untyped]

from agentgit.errors import AgentGitError
from agentgit.mcp.schemas import needed_by
from agentgit.model.kinds import KINDS, MIN_DETAIL
from agentgit.model.record import Json

_CONDITIONAL_KEYWORDS = ("if", "then", "else")
_PASSED_TO_GIT = ("at", "path", "paths", "revision", "range")
_MAX_QUOTED = 200  # characters of jsonschema's message, which repeats the whole value
_QUOTED_END = 150


def checked_arguments(given: Json, schema: Json) -> Json:
    """Return the arguments with a model's usual slips mended, or refuse them."""
    properties = schema["properties"]
    arguments: Json = _mended(given, schema)

    # What a kind needs is left to the service, which names everything missing at once.
    shape = {key: value for key, value in schema.items() if key not in _CONDITIONAL_KEYWORDS}
    if problem := next(jsonschema.Draft202012Validator(shape).iter_errors(arguments), None):
        where = f"{problem.path[0]}: " if problem.path else ""
        cause = problem.message
        if len(cause) >= _MAX_QUOTED:
            cause = f"...{cause[-_QUOTED_END:]}"
        raise AgentGitError(f"{where}{cause}; the arguments are {', '.join(properties) or 'none'}")
    for name in _PASSED_TO_GIT:
        if "\0" in "".join(arguments.get(name, "")):  # a text, or a list of texts
            raise AgentGitError("a path or revision holds a NUL character; remove it")
    return arguments


def _mended(value: Any, schema: Json) -> Any:
    """Models often send null for what they leave out, one item for a list, or 3.0 for 3."""
    if "properties" in schema and isinstance(value, dict):
        return {
            name: _mended(item, schema["properties"].get(name, {}))
            for name, item in value.items()
            if item is not None
        }
    if schema.get("type") == "array" and isinstance(value, str | dict | list):
        items = value if isinstance(value, list) else [value]
        return [_mended(item, schema["items"]) for item in items]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value


def example_entry(kind: str) -> Json:
    """Return arguments that the `journal` tool would accept for this kind."""
    example: Json = {"kind": kind, "summary": "one line"}
    for field in KINDS[kind]:
        if not field.required:
            continue
        if field.boolean:
            example[field.name] = True
        else:
            example[field.name] = field.choices[0] if field.choices else field.meaning
    if "detail" in needed_by(kind):
        example["detail"] = f"the context and the evidence, in {MIN_DETAIL} characters or more"
    return example
