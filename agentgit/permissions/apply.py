"""Applies, resets and rolls back a profile."""

import os
from contextlib import AbstractContextManager, nullcontext
from itertools import combinations
from typing import NamedTuple

from agentgit.clients.project_files import Change, Changes, write_all
from agentgit.clients.settings_file import stored_bytes
from agentgit.errors import AgentGitError
from agentgit.git.file_edits import tracked_paths
from agentgit.permissions.backups import Backup, discard_old_backups, list_backups, take_backup
from agentgit.permissions.merge import RuleFiles
from agentgit.permissions.policy import DECISIONS
from agentgit.permissions.profiles import STATE_FILE
from agentgit.permissions.request import ProfileRequest, requested_state
from agentgit.permissions.rule_formats.common import Entries, file_of
from agentgit.permissions.rule_formats.registry import ALL_SLOTS, RULE_FORMATS
from agentgit.permissions.state import State, load_state
from agentgit.system.locks import Lock
from agentgit.workspace.workspace import Workspace

# In a backup: the state that the change left, so that a damaged one can be rolled back.
_STATE_AFTER = f"{STATE_FILE}.after"


class Plan(NamedTuple):
    """A new state, and the changes to files that bring it about."""

    state: State
    changes: Changes
    limits: dict[str, list[str]]  # by client: notes on what it cannot express


def apply(workspace: Workspace, request: ProfileRequest, dry_run: bool) -> Plan:
    """Writes the profile and the user's rules into the clients' files."""
    with _lock(workspace, dry_run):
        plan = plan_apply(workspace, request)
        _warn_of_mistakes(workspace, plan.state)
        _write_with_backup(workspace, plan.changes, dry_run)
    return plan


def plan_apply(workspace: Workspace, request: ProfileRequest) -> Plan:
    """Returns what `apply` would do."""
    root = workspace.repo.worktree()
    old = load_state(root)
    new = requested_state(workspace, old, request)
    policy = new.policy()
    wanted: Entries = {}
    limits = {}
    for client in new.clients:
        compiled = RULE_FORMATS[client].compile(policy)
        wanted |= {slot: entries for slot, entries in compiled.entries.items() if entries}
        limits[client] = compiled.limits
    files = RuleFiles(workspace.repo)
    files.merge(old, wanted, new, request.restore)
    if files.kept_sandbox_mode:
        limits["codex"].append(f"your sandbox_mode of {files.kept_sandbox_mode!r} stays")
    return Plan(new, _changes_with_state(root, files, new), limits)


def reset(workspace: Workspace, dry_run: bool) -> Plan:
    """Removes what `apply` wrote, and nothing else."""
    root = workspace.repo.worktree()
    with _lock(workspace, dry_run):
        no_profile = State()
        files = RuleFiles(workspace.repo)
        files.merge(load_state(root), {}, no_profile, restore=True)
        changes = _changes_with_state(root, files, no_profile)
        _write_with_backup(workspace, changes, dry_run)
    return Plan(no_profile, changes, limits={})


def rollback(workspace: Workspace, dry_run: bool) -> Plan:
    """Undoes the last `apply` or `reset`. A file that was edited since keeps those edits."""
    with _lock(workspace, dry_run):
        backups = list_backups(workspace)
        if not backups:
            raise AgentGitError("there is no backup to go back to; see `permissions reset`")
        plan = _plan_rollback(workspace, backups[-1])
        write_all(workspace, plan.changes, dry_run)
        if not dry_run:
            backups[-1].discard()
    return plan


def _plan_rollback(workspace: Workspace, backup: Backup) -> Plan:
    """A file that is as the change left it gets its copy back. Any other is merged."""
    root = workspace.repo.worktree()
    earlier = State(backup.content_before(STATE_FILE))
    changes: Changes = {}
    files_to_merge = set()
    for name in dict.fromkeys(map(file_of, ALL_SLOTS)):
        content = stored_bytes(os.path.join(root, name), name)
        if backup.is_as_left(name, content):
            changes[name] = Change(content, backup.content_before(name))
        elif not backup.covers(name) or content != backup.content_before(name):
            files_to_merge.add(name)
    try:
        current = load_state(root)
    except AgentGitError:
        current = State(backup.content_before(_STATE_AFTER))
    slots = [slot for slot in ALL_SLOTS if file_of(slot) in files_to_merge]
    wanted = {slot: earlier.written[slot] for slot in slots if earlier.written.get(slot)}
    current.written = {slot: current.written.get(slot, []) for slot in slots}
    files = RuleFiles(workspace.repo)
    files.merge(current, wanted, earlier)
    return Plan(earlier, changes | _changes_with_state(root, files, earlier), limits={})


def _lock(workspace: Workspace, dry_run: bool) -> AbstractContextManager[object]:
    workspace.repo.worktree()  # refuses a bare repository
    if dry_run:
        return nullcontext()
    workspace.require_writable()
    return Lock(workspace.worktree_file("permissions.lock"))


def _warn_of_mistakes(workspace: Workspace, state: State) -> None:
    rules = state.all_rules()
    for weaker, stronger in combinations(DECISIONS, 2):
        for rule in sorted(set(rules[weaker]) & set(rules[stronger])):
            workspace.warn(f"{rule!r} is under both {weaker} and {stronger}; {stronger} wins")
    for name in state.listed:
        if not tracked_paths(workspace.repo, name):
            workspace.warn(f"{name} is not tracked; `git add` it, or teammates cannot apply")


def _changes_with_state(root: str, files: RuleFiles, new: State) -> Changes:
    """Returns the changes to the clients' files, and with them that to the state file."""
    changes = files.changes()
    before = stored_bytes(os.path.join(root, STATE_FILE), STATE_FILE)
    after = new.to_bytes()
    # Git may have checked it out with CRLF, which alone is no reason to write it.
    before_with_lf = before.replace(b"\r\n", b"\n") if before else before
    if changes or after != before_with_lf:
        changes[STATE_FILE] = Change(before, after)
    return changes


def _write_with_backup(workspace: Workspace, changes: Changes, dry_run: bool) -> None:
    if dry_run or not changes:
        write_all(workspace, changes, dry_run=True)
        return
    state_after = Change(before=changes[STATE_FILE].after, after=None)
    backup = take_backup(workspace, changes | {_STATE_AFTER: state_after})
    try:
        write_all(workspace, changes)
    except BaseException:
        backup.discard()
        raise
    discard_old_backups(workspace)
