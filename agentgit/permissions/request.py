"""What the user asks of `permissions apply`, and the state that it leads to."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentgit.clients.connect import detect
from agentgit.errors import AgentGitError
from agentgit.permissions.policy import DECISIONS
from agentgit.permissions.profiles import PROFILES
from agentgit.permissions.rule_formats.registry import RULE_FORMATS
from agentgit.permissions.rule_lists import list_name, read_list, with_single_spaces
from agentgit.permissions.state import State
from agentgit.workspace.workspace import Workspace

_MAX_RULES = 2000


class ProfileRequest(NamedTuple):
    """What to change. Rules, lists and clients from earlier applies stay."""

    profile: str | None = None
    clients: Sequence[str] = ()
    rules: Mapping[str, Sequence[str]] = {}  # by decision
    lists: Mapping[str, Sequence[str]] = {}  # paths as typed, by decision
    remove: Sequence[str] = ()  # rules or lists
    restore: bool = False  # whether to put back the entries that the user deleted


def requested_state(workspace: Workspace, old: State, request: ProfileRequest) -> State:
    """Returns the new profile, clients and rules, with every list read anew."""
    root = workspace.repo.worktree()
    new = State()
    new.profile = request.profile or old.profile
    if not new.profile:
        raise AgentGitError(f"no profile is applied yet; name one of {', '.join(PROFILES)}")
    new.clients = _clients(workspace, old, request)
    removed = _removed_items(root, old, request.remove)
    for decision in DECISIONS:
        rules = [with_single_spaces(rule) for rule in request.rules.get(decision, ())]
        lists = [list_name(root, path) for path in request.lists.get(decision, ())]
        new.rules[decision] = _updated(old.rules.get(decision, []), removed, rules)
        new.lists[decision] = _updated(old.lists.get(decision, []), removed, lists)
        for name in new.lists[decision]:
            new.listed[name] = read_list(root, name)
    if sum(map(len, new.all_rules().values())) > _MAX_RULES:
        raise AgentGitError(f"there are over {_MAX_RULES} rules; keep fewer")
    return new


def _clients(workspace: Workspace, old: State, request: ProfileRequest) -> list[str]:
    named = {*old.clients, *request.clients}
    # A bare `apply` only brings up to date, so that it does the same on every teammate's machine.
    if request.profile and not request.clients:
        named.update(detect(workspace))
    clients = [client for client in RULE_FORMATS if client in named]
    if not clients:
        choices = "|".join(RULE_FORMATS)
        raise AgentGitError(f"no coding client was found; name one with --client {choices}")
    return clients


def _removed_items(root: str, old: State, typed: Sequence[str]) -> set[str]:
    """Returns the rules and lists that `--remove` names."""
    known = set().union(*old.rules.values(), *old.lists.values())
    removed: set[str] = set()
    for item in typed:
        as_rule = with_single_spaces(item)
        as_list = os.path.relpath(os.path.realpath(item), root)
        found = known & {as_rule, as_list}
        if not found:
            raise AgentGitError(
                f"{item!r} is not one of your rules or lists; see `permissions status`"
            )
        removed |= found
    return removed


def _updated(items: list[str], removed: set[str], added: Sequence[str]) -> list[str]:
    staying = [item for item in items if item not in removed]
    return list(dict.fromkeys([*staying, *added]))
