"""Sums up a change of profile, or the profile that is applied."""

import json
from difflib import unified_diff
from typing import Any, NamedTuple

from agentgit.clients.project_files import Changes
from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.permissions.apply import Plan, plan_apply
from agentgit.permissions.backups import list_backups
from agentgit.permissions.profiles import STATE_FILE
from agentgit.permissions.request import ProfileRequest
from agentgit.permissions.rule_formats.common import file_of
from agentgit.permissions.rule_formats.registry import RULE_FORMATS
from agentgit.permissions.state import load_state
from agentgit.workspace.workspace import Workspace


class ClientSummary(NamedTuple):
    """What one client's files hold of ours."""

    client: str
    entries: int
    deleted: list[Any]  # the entries of ours that the user deleted
    restart: str | None  # how to make it reread its files, if they change
    limits: list[str]  # notes on what it cannot express


class ProfileChange(NamedTuple):
    """What `apply`, `reset` or `rollback` did, or in a dry run would do."""

    profile: str | None
    files: Changes
    clients: list[ClientSummary]
    dry_run: bool

    def diff(self) -> list[str]:
        """Returns the changes to the clients' files, as the lines of a unified diff."""
        lines: list[str] = []
        for name, change in self.files.items():
            if name != STATE_FILE:
                before = _lines_of(change.before)
                after = _lines_of(change.after)
                lines += unified_diff(before, after, f"a/{name}", f"b/{name}", n=1, lineterm="")
        return lines

    def as_json(self) -> Json:
        return {
            "profile": self.profile,
            "files": [{"path": name, "change": change.verb} for name, change in self.files.items()],
            "clients": [client._asdict() for client in self.clients],
            "dry_run": self.dry_run,
        }


class ProfileStatus(NamedTuple):
    """The applied profile, and whether the clients' files are up to date with it."""

    profile: str | None
    rules: dict[str, list[str]]  # by decision
    lists: dict[str, list[str]]  # by decision
    clients: list[ClientSummary]
    outdated: list[str]  # lists that changed since `apply`, and files that it would change
    problem: str | None  # why `apply` would fail
    backups: int

    def as_json(self) -> Json:
        clients = [client._asdict() for client in self.clients]
        for client in clients:
            del client["restart"]
        return self._asdict() | {"clients": clients}


def summarize_change(plan: Plan, dry_run: bool) -> ProfileChange:
    files = {name: each for name, each in plan.changes.items() if each.before != each.after}
    return ProfileChange(plan.state.profile or None, files, _summarize_clients(plan), dry_run)


def profile_status(workspace: Workspace) -> ProfileStatus:
    """Compares the applied profile with what a bare `apply` would make of it now."""
    state = load_state(workspace.repo.worktree())
    plan = Plan(state, changes={}, limits={})
    problem = None
    if state.profile:
        try:
            plan = plan_apply(workspace, ProfileRequest())
        except AgentGitError as error:
            problem = str(error)
    outdated = [name for name in state.listed if plan.state.listed.get(name) != state.listed[name]]
    outdated += [name for name in plan.changes if name != STATE_FILE]
    return ProfileStatus(
        profile=state.profile or None,
        rules=state.all_rules(),
        lists=state.lists,
        clients=_summarize_clients(plan),
        outdated=outdated,
        problem=problem,
        backups=len(list_backups(workspace)),
    )


def _summarize_clients(plan: Plan) -> list[ClientSummary]:
    summaries = []
    for client, rule_format in RULE_FORMATS.items():
        slots = rule_format.slots
        is_changed = any(file_of(slot) in plan.changes for slot in slots)
        if not is_changed and client not in plan.state.clients:
            continue
        summary = ClientSummary(
            client=client,
            entries=sum(len(plan.state.written.get(slot, [])) for slot in slots),
            deleted=[entry for slot in slots for entry in plan.state.deleted.get(slot, [])],
            restart=rule_format.restart_advice if is_changed else None,
            limits=plan.limits.get(client, []),
        )
        summaries.append(summary)
    return summaries


def _lines_of(data: bytes | None) -> list[str]:
    return data.decode(json.detect_encoding(data), "replace").splitlines() if data else []
