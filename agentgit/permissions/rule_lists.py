"""Reads the lists of rules that a team shares: one rule a line, and `#` starts a comment."""

import json
import os
import re

from agentgit.errors import AgentGitError
from agentgit.model.ids import RepoPath
from agentgit.permissions.policy import DENY, parse_rule

_MAX_BYTES = 1 << 20


def list_name(root: str, path: str) -> RepoPath:
    """Returns `path` from the top of the project. One that lies outside is refused."""
    name = os.path.relpath(os.path.realpath(path), root)
    if name.split("/")[0] in ("..", ".git"):
        raise AgentGitError(f"{path} is outside the project's files; move it in, to share it")
    return RepoPath(name)


def read_list(root: str, name: str) -> list[str]:
    """Returns the rules in a list, each checked."""
    rules = []
    for number, line in enumerate(_read_text(root, name).splitlines(), 1):
        rule = with_single_spaces(re.sub(r"(^|\s)#.*", "", line))
        if not rule:
            continue
        try:
            parse_rule(rule, DENY)
        except AgentGitError as error:
            raise AgentGitError(f"{name}, line {number}: {error}") from None
        rules.append(rule)
    return rules


def with_single_spaces(rule: str) -> str:
    return " ".join(rule.split())


def _read_text(root: str, name: str) -> str:
    path = os.path.join(root, name)
    if not name.isprintable() or not os.path.isfile(path):
        raise AgentGitError(f"there is no list {name}; create it, or drop it with --remove {name}")
    # The name may come from a teammate's state file, so it is checked again.
    with open(os.path.join(root, list_name(root, path)), "rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise AgentGitError(f"{name} is over {_MAX_BYTES >> 20} MiB; shorten it")
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise AgentGitError(f"{name} is not UTF-8; save it as UTF-8") from None
