"""`.agentgit/permissions.json`: the chosen profile, and what was written for it.

It is tracked with the clients' files, so a teammate's hook and next merge start from the same.
"""

from __future__ import annotations

import json
import os

from agentgit.errors import AgentGitError
from agentgit.permissions.policy import DECISIONS, Policy
from agentgit.permissions.profiles import PROFILES, STATE_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
_MAX_BYTES = 4 << 20
# `rules` and `lists` are by decision, `listed` by file, and the last three by slot.
_TABLES = ("rules", "lists", "listed", "written", "deleted", "found_empty")


class State:
    def __init__(self, data: bytes | None = None) -> None:
        values = _checked(data) if data is not None else {}
        self.profile: str = values.get("profile", "")
        self.clients: list[str] = values.get("clients", [])
        self.rules: dict[str, list[str]] = values.get("rules", {})
        self.lists: dict[str, list[str]] = values.get("lists", {})
        self.listed: dict[str, list[str]] = values.get("listed", {})
        self.written: dict[str, list[Any]] = values.get("written", {})
        self.deleted: dict[str, list[Any]] = values.get("deleted", {})
        self.found_empty: dict[str, list[str]] = values.get("found_empty", {})

    def all_rules(self) -> dict[str, list[str]]:
        """By decision: those given inline, then those of each list as it was when applied."""
        rules = {}
        for decision in DECISIONS:
            listed = (r for name in self.lists.get(decision, []) for r in self.listed.get(name, []))
            rules[decision] = list(dict.fromkeys([*self.rules.get(decision, []), *listed]))
        return rules

    def policy(self) -> Policy:
        return Policy(self.profile, self.all_rules(), list(self.listed))

    def text(self) -> str:
        if not self.profile:
            return ""
        values: dict[str, Any] = {"version": VERSION, "profile": self.profile}
        values["clients"] = self.clients
        for name in _TABLES:
            table = getattr(self, name)
            values[name] = {key: table[key] for key in table if table[key] or name == "listed"}
        return _laid_out(values, 0) + "\n"


def _laid_out(value: object, depth: int) -> str:
    """JSON with one entry a line, which diffs and merges well."""
    if depth == 3 or not value or not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, dict):
        items = [f"{json.dumps(key)}: {_laid_out(item, depth + 1)}" for key, item in value.items()]
    else:
        items = [_laid_out(item, depth + 1) for item in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    indent = "\n" + "  " * depth
    return opening + ",".join(f"{indent}  {item}" for item in items) + indent + closing


def load(root: str) -> State:
    path = os.path.join(root, STATE_FILE)
    if not os.path.isfile(path):
        return State()
    with open(path, "rb") as file:
        return State(file.read(_MAX_BYTES))


def _checked(data: bytes) -> dict[str, Any]:
    try:
        values = json.loads(data)
    except (ValueError, RecursionError):
        values = None
    if isinstance(values, dict) and isinstance(values.get("version"), int):
        if values["version"] > VERSION:
            raise AgentGitError(f"{STATE_FILE} is from a newer agentgit; upgrade")
        sound = values.get("profile") in PROFILES and _texts(values.get("clients", []))
        if sound and all(_table(name, values.get(name, {})) for name in _TABLES):
            return values
    raise AgentGitError(
        f"{STATE_FILE} is damaged; restore it with git, or run `git agent permissions rollback`"
    )


def _texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _table(name: str, table: object) -> bool:
    any_items = name in ("written", "deleted")
    return isinstance(table, dict) and all(
        isinstance(items, list) if any_items else _texts(items) for items in table.values()
    )
