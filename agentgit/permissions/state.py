"""Reads and writes `.agentgit/permissions.json`: the chosen profile, and what was written for it.

It is tracked with the clients' files, so a teammate's hook and next merge start from the same.
"""

import json
import os
from typing import Any

from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.permissions.policy import DECISIONS, Policy
from agentgit.permissions.profiles import PROFILES, STATE_FILE

_VERSION = 1
_MAX_BYTES = 4 << 20
_TABLES_OF_TEXT = ("rules", "lists", "listed", "found_empty")
_TABLES_OF_ENTRIES = ("written", "deleted")
_DEPTH_OF_ENTRIES = 3  # the file, a table, a list


class State:
    """The content of the file. With no `data`, no profile is applied, and `profile` is empty."""

    def __init__(self, data: bytes | None = None) -> None:
        values = _parse(data) if data is not None else {}
        self.profile: str = values.get("profile", "")
        self.clients: list[str] = values.get("clients", [])
        # By decision: the rules that were given inline, and the files that list more.
        self.rules: dict[str, list[str]] = values.get("rules", {})
        self.lists: dict[str, list[str]] = values.get("lists", {})
        # By file: the rules that it listed when it was applied.
        self.listed: dict[str, list[str]] = values.get("listed", {})
        # By slot: the entries that we wrote, those of ours that the user deleted, and the empty
        # lists and mappings of the user's that were there first.
        self.written: dict[str, list[Any]] = values.get("written", {})
        self.deleted: dict[str, list[Any]] = values.get("deleted", {})
        self.found_empty: dict[str, list[str]] = values.get("found_empty", {})

    def all_rules(self) -> dict[str, list[str]]:
        """Returns the user's rules by decision: those given inline, then those of each list."""
        by_decision = {}
        for decision in DECISIONS:
            rules = list(self.rules.get(decision, []))
            for name in self.lists.get(decision, []):
                rules += self.listed.get(name, [])
            by_decision[decision] = list(dict.fromkeys(rules))
        return by_decision

    def policy(self, profile: str | None = None) -> Policy:
        """Returns the user's rules on top of `profile`, or else of the applied profile."""
        return Policy(profile or self.profile, self.all_rules(), list(self.listed))

    def to_bytes(self) -> bytes | None:
        """Returns the file's content, or None if there should be no file."""
        if not self.profile:
            return None
        values = {
            "version": _VERSION,
            "profile": self.profile,
            "clients": self.clients,
            "rules": _without_empty_lists(self.rules),
            "lists": _without_empty_lists(self.lists),
            "listed": self.listed,
            "written": _without_empty_lists(self.written),
            "deleted": _without_empty_lists(self.deleted),
            "found_empty": _without_empty_lists(self.found_empty),
        }
        return f"{_one_entry_a_line(values)}\n".encode()


def load_state(root: str) -> State:
    """Returns the state of the project at `root`. A damaged file raises `AgentGitError`."""
    path = os.path.join(root, STATE_FILE)
    if not os.path.lexists(path):
        return State()
    if not os.path.isfile(path):
        raise AgentGitError(f"{STATE_FILE} is not a file; restore it with git")
    with open(path, "rb") as file:
        return State(file.read(_MAX_BYTES))


def _without_empty_lists(table: dict[str, list[Any]]) -> dict[str, list[Any]]:
    return {key: items for key, items in table.items() if items}


def _one_entry_a_line(value: object, depth: int = 0) -> str:
    """Returns JSON that diffs and merges well. `json.dumps` cannot stop indenting at a depth."""
    if depth == _DEPTH_OF_ENTRIES or not value or not isinstance(value, dict | list):
        return json.dumps(value)
    if isinstance(value, dict):
        brackets = "{}"
        items = [f"{json.dumps(key)}: {_one_entry_a_line(value[key], depth + 1)}" for key in value]
    else:
        brackets = "[]"
        items = [_one_entry_a_line(item, depth + 1) for item in value]
    indent = "  " * depth
    lines = ",\n".join(f"{indent}  {item}" for item in items)
    return f"{brackets[0]}\n{lines}\n{indent}{brackets[1]}"


def _parse(data: bytes) -> Json:
    try:
        values = json.loads(data)
    except (ValueError, RecursionError):
        values = None
    if isinstance(values, dict) and isinstance(values.get("version"), int):
        if values["version"] > _VERSION:
            raise AgentGitError(f"{STATE_FILE} is from a newer agentgit; upgrade")
        if _is_valid(values):
            return values
    raise AgentGitError(
        f"{STATE_FILE} is damaged; restore it with git, or run `git agent permissions rollback`"
    )


def _is_valid(values: Json) -> bool:
    if values.get("profile") not in PROFILES or not _is_list_of(str, values.get("clients", [])):
        return False
    if not all(_is_table_of(str, values.get(name, {})) for name in _TABLES_OF_TEXT):
        return False
    return all(_is_table_of(object, values.get(name, {})) for name in _TABLES_OF_ENTRIES)


def _is_list_of(item_type: type, value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, item_type) for item in value)


def _is_table_of(item_type: type, value: object) -> bool:
    if not isinstance(value, dict):
        return False
    return all(_is_list_of(item_type, items) for items in value.values())
