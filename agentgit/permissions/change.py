"""Applying, resetting and rolling back a profile."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentgit.clients.connect import detect
from agentgit.clients.project_files import Change, Changes, write_all
from agentgit.clients.settings_file import stored_bytes
from agentgit.errors import AgentGitError
from agentgit.permissions import backups, state
from agentgit.permissions.lists import MAX_RULES, list_name, read_list, tidy
from agentgit.permissions.merge import SLOTS, RuleFiles, file_of
from agentgit.permissions.policy import DECISIONS
from agentgit.permissions.profiles import PROFILES, STATE_FILE
from agentgit.permissions.state import State
from agentgit.permissions.targets import TARGETS, Entries
from agentgit.system.files import Lock
from agentgit.workspace.workspace import Workspace

# In a backup: the state that the change left, so that a damaged one can be rolled back.
_STATE_LEFT = f"{STATE_FILE}.after"


@dataclass
class Request:
    """What to change. Rules, lists and clients from earlier applies stay."""

    profile: str | None = None
    clients: list[str] = field(default_factory=list)
    rules: dict[str, list[str]] = field(default_factory=dict)
    lists: dict[str, list[str]] = field(default_factory=dict)
    remove: list[str] = field(default_factory=list)
    restore: bool = False


@dataclass
class Outcome:
    state: State
    changes: Changes
    limits: dict[str, list[str]] = field(default_factory=dict)


def apply(workspace: Workspace, request: Request, dry_run: bool) -> Outcome:
    with _editing(workspace, dry_run):
        outcome = plan(workspace, request)
        _warn_about(workspace, outcome.state)
        _commit(workspace, outcome.changes, dry_run)
    return outcome


def plan(workspace: Workspace, request: Request) -> Outcome:
    root = workspace.repo.worktree()
    old = state.load(root)
    new = _requested(workspace, old, request)
    policy = new.policy()
    wanted: Entries = {}
    limits = {}
    for client in new.clients:
        entries, limits[client] = TARGETS[client].compile(policy)
        wanted |= {slot: items for slot, items in entries.items() if items}
    files = RuleFiles(root)
    files.merge(old, wanted, new, request.restore)
    if files.kept_sandbox:
        limits["codex"].append(f"your sandbox_mode of {files.kept_sandbox!r} stays")
    return Outcome(new, _changes(root, files, new), limits)


def reset(workspace: Workspace, dry_run: bool) -> Outcome:
    with _editing(workspace, dry_run) as root:
        files, new = RuleFiles(root), State()
        files.merge(state.load(root), {}, new, restore=True)
        changes = _changes(root, files, new)
        _commit(workspace, changes, dry_run)
    return Outcome(new, changes)


def rollback(workspace: Workspace, dry_run: bool) -> Outcome:
    """Undo the last change. A file that was edited since keeps those edits."""
    with _editing(workspace, dry_run) as root:
        kept = backups.backups(workspace)
        if not kept:
            raise AgentGitError("there is no backup to go back to; see `permissions reset`")
        backup = kept[-1]
        earlier = State(backup.before(STATE_FILE))
        changes: Changes = {}
        edited = set()
        for name in dict.fromkeys(file_of(slot) for slot in SLOTS):
            now = stored_bytes(os.path.join(root, name), name)
            if name in backup.left and backups.digest(now) == backup.left[name]:
                changes[name] = Change(now, backup.before(name))
            elif name not in backup.left or now != backup.before(name):
                edited.add(name)
        try:
            current = state.load(root)
        except AgentGitError:
            current = State(backup.before(_STATE_LEFT))
        slots = [slot for slot in SLOTS if file_of(slot) in edited]
        wanted = {slot: earlier.written[slot] for slot in slots if earlier.written.get(slot)}
        current.written = {slot: current.written.get(slot, []) for slot in slots}
        files = RuleFiles(root)
        files.merge(current, wanted, earlier)
        changes |= _changes(root, files, earlier)
        write_all(workspace, changes, dry_run)
        if not dry_run:
            backup.discard()
    return Outcome(earlier, changes)


@contextlib.contextmanager
def _editing(workspace: Workspace, dry_run: bool) -> Iterator[str]:
    root = workspace.repo.worktree()
    if dry_run:
        yield root
        return
    workspace.require_writable()
    with Lock(workspace.worktree_file("permissions.lock")):
        yield root


def _requested(workspace: Workspace, old: State, request: Request) -> State:
    root, new = workspace.repo.worktree(), State()
    new.profile = request.profile or old.profile
    if not new.profile:
        raise AgentGitError(f"no profile is applied yet; name one of {', '.join(PROFILES)}")
    # A bare `apply` only brings up to date, so that it does the same on every teammate's machine.
    named = {*old.clients, *(request.clients or (detect(workspace) if request.profile else ()))}
    new.clients = [client for client in TARGETS if client in named]
    if not new.clients:
        raise AgentGitError(
            f"no coding client was found; name one with --client {'|'.join(TARGETS)}"
        )
    known = {item for table in (old.rules, old.lists) for items in table.values() for item in items}
    dropped = set()
    for item in request.remove:
        found = known & {tidy(item), os.path.relpath(os.path.realpath(item), root)}
        if not found:
            raise AgentGitError(
                f"{item!r} is not one of your rules or lists; see `permissions status`"
            )
        dropped |= found
    for decision in DECISIONS:
        rules = [tidy(rule) for rule in request.rules.get(decision, [])]
        names = [list_name(root, path) for path in request.lists.get(decision, [])]
        for table, before, given in ((new.rules, old.rules, rules), (new.lists, old.lists, names)):
            staying = [item for item in before.get(decision, []) if item not in dropped]
            table[decision] = list(dict.fromkeys(staying + given))
        new.listed |= {name: read_list(root, name) for name in new.lists[decision]}
    if sum(map(len, new.all_rules().values())) > MAX_RULES:
        raise AgentGitError(f"there are over {MAX_RULES} rules; keep fewer")
    return new


def _warn_about(workspace: Workspace, new: State) -> None:
    rules = new.all_rules()
    for place, decision in enumerate(DECISIONS):
        for stronger in DECISIONS[place + 1 :]:
            for rule in sorted(set(rules[decision]) & set(rules[stronger])):
                workspace.warn(f"{rule!r} is under both {decision} and {stronger}; {stronger} wins")
    for name in new.listed:
        if not workspace.repo.git("ls-files", "--", name).out:
            workspace.warn(f"{name} is not tracked; `git add` it, or teammates cannot apply")


def _changes(root: str, files: RuleFiles, new: State) -> Changes:
    changes = files.changes()
    before = stored_bytes(os.path.join(root, STATE_FILE), STATE_FILE)
    after = new.text().encode() or None
    if changes or after != (before and before.replace(b"\r\n", b"\n")):
        changes[STATE_FILE] = Change(before, after)
    return changes


def _commit(workspace: Workspace, changes: Changes, dry_run: bool) -> None:
    if dry_run or not changes:
        write_all(workspace, changes, dry_run=True)
        return
    state_left = {_STATE_LEFT: Change(changes[STATE_FILE].after, None)}
    backup = backups.take(workspace, changes | state_left)
    try:
        write_all(workspace, changes)
    except BaseException:
        backup.discard()
        raise
    backups.trim(workspace)
