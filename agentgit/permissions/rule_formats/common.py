"""What the clients' rule formats share.

A slot is a list in one of a client's files. It is named `FILE#KEY.KEY` in a settings file, and
`FILE#` for the lines of a text file.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from agentgit.clients.client_entries import failing_if_silent
from agentgit.model.record import Json
from agentgit.permissions.policy import ASK, Policy
from agentgit.permissions.profiles import FULL

Entries = dict[str, list[Any]]  # by slot

HOOK_SECONDS = 10
HOOK_ONLY = "only the hook applies the profile: it approves nothing, and needs agentgit installed"


class CompiledRules(NamedTuple):
    """A policy in one client's format."""

    entries: Entries
    limits: list[str]  # notes on what the client cannot express


class RuleFormat(NamedTuple):
    """Where a client keeps its rules, and how to write them."""

    slots: tuple[str, ...]
    compile: Callable[[Policy], CompiledRules]
    restart_advice: str


def file_of(slot: str) -> str:
    return slot.partition("#")[0]


def keys_of(slot: str) -> list[str]:
    return slot.partition("#")[2].split(".")


def needs_hook(policy: Policy) -> bool:
    return policy.level < FULL or bool(policy.user_rules)


def hook_command(client: str) -> str:
    """Returns a command that blocks nothing where agentgit is missing, too old or broken."""
    command = f"git-agent permissions enforce {client} 2>/dev/null || cat >/dev/null"
    return failing_if_silent(command) if client == "cursor" else command


def hook_entries(policy: Policy, client: str, tools: list[str], timeout: int) -> list[Json]:
    """Returns the entry that runs the hook before these tools, if the policy needs one."""
    if not needs_hook(policy):
        return []
    hook = {"type": "command", "command": hook_command(client), "timeout": timeout}
    return [{"matcher": f"^({'|'.join(tools)})$", "hooks": [hook]}]


def limits_on_asking(policy: Policy) -> list[str]:
    """Returns the note for a client whose hook cannot ask, if the policy has an ask rule."""
    if not any(rule.decision == ASK for rule in policy.user_rules):
        return []
    return [
        "it asks only about a lone command that starts as an ask rule does; the hook denies others"
    ]


def glob_from_top(gitignore_pattern: str) -> str:
    """Returns the same pattern as a plain glob, from the top of the project."""
    glob = gitignore_pattern.lstrip("/")
    if "/" not in gitignore_pattern.rstrip("/"):  # it matches at any depth
        glob = f"**/{glob}"
    if gitignore_pattern.endswith("/"):
        glob = f"{glob}**"
    return glob
