"""Rule lists that a team shares: one rule a line, and `#` starts a comment."""

from __future__ import annotations

import os
import re

from agentgit.errors import AgentGitError
from agentgit.permissions.policy import DENY, OwnRule
from agentgit.workspace.text import encoding_of

MAX_RULES = 2000
_MAX_BYTES = 1 << 20


def list_name(root: str, path: str) -> str:
    """`path` from the top of the project."""
    name = os.path.relpath(os.path.realpath(path), root)
    if name.split("/")[0] in ("..", ".git"):
        raise AgentGitError(f"{path} is outside the project's files; move it in, to share it")
    return name


def read_list(root: str, name: str) -> list[str]:
    path = os.path.join(root, name)
    if not name.isprintable() or not os.path.isfile(path):
        raise AgentGitError(f"there is no list {name}; create it, or drop it with --remove {name}")
    with open(os.path.join(root, list_name(root, path)), "rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise AgentGitError(f"{name} is over {_MAX_BYTES >> 20} MiB; shorten it")
    try:
        lines = data.decode(encoding_of(data)).splitlines()
    except UnicodeError:
        raise AgentGitError(f"{name} is not UTF-8; save it as UTF-8") from None
    rules = []
    for number, line in enumerate(lines, 1):
        if rule := tidy(re.sub(r"(^|\s)#.*", "", line)):
            try:
                OwnRule(rule, DENY)
            except AgentGitError as error:
                raise AgentGitError(f"{name}, line {number}: {error}") from None
            rules.append(rule)
    return rules


def tidy(rule: str) -> str:
    return " ".join(rule.split())
