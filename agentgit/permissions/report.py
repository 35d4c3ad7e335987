"""What `permissions` has to tell, as JSON values."""

from __future__ import annotations

from difflib import unified_diff

from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.permissions import backups, state
from agentgit.permissions.change import Outcome, Request, plan
from agentgit.permissions.judge import Judge, Verdict, strictest
from agentgit.permissions.merge import file_of
from agentgit.permissions.policy import Policy
from agentgit.permissions.profiles import PROFILES, STATE_FILE
from agentgit.permissions.targets import TARGETS
from agentgit.workspace.text import encoding_of
from agentgit.workspace.workspace import Workspace


def _clients(outcome: Outcome) -> list[Json]:
    rows = []
    for client, target in TARGETS.items():
        changed = [name for name in outcome.changes if name in map(file_of, target.slots)]
        if changed or client in outcome.state.clients:
            rows.append(
                {
                    "client": client,
                    "entries": sum(len(outcome.state.written.get(s, [])) for s in target.slots),
                    "deleted": [e for s in target.slots for e in outcome.state.deleted.get(s, [])],
                    "restart": target.restart if changed else None,
                    "limits": outcome.limits.get(client, []),
                }
            )
    return rows


def changed(outcome: Outcome, dry_run: bool) -> Json:
    files = [
        {"path": name, "change": change.verb}
        for name, change in outcome.changes.items()
        if change.before != change.after
    ]
    profile = outcome.state.profile or None
    return {"profile": profile, "files": files, "clients": _clients(outcome), "dry_run": dry_run}


def diff(outcome: Outcome) -> list[str]:
    """The changes to the clients' files, for a dry run."""
    lines: list[str] = []
    for name, versions in outcome.changes.items():
        if name != STATE_FILE:
            old, new = (
                data.decode(encoding_of(data), "replace").splitlines() if data else []
                for data in versions
            )
            lines += unified_diff(old, new, f"a/{name}", f"b/{name}", n=1, lineterm="")
    return lines


def status(workspace: Workspace) -> Json:
    root = workspace.repo.worktree()
    now = state.load(root)
    outcome, problem = Outcome(now, {}), None
    try:
        outcome = plan(workspace, Request()) if now.profile else outcome
    except AgentGitError as error:
        problem = str(error)
    clients = [{k: v for k, v in row.items() if k != "restart"} for row in _clients(outcome)]
    lists_moved = [
        name for name in now.listed if outcome.state.listed.get(name) != now.listed[name]
    ]
    return {
        "profile": now.profile or None,
        "rules": now.all_rules(),
        "lists": now.lists,
        "clients": clients,
        "outdated": lists_moved + [name for name in outcome.changes if name != STATE_FILE],
        "problem": problem,
        "backups": len(backups.backups(workspace)),
    }


def explain(workspace: Workspace, command: str, profile: str | None) -> Json:
    root = workspace.repo.worktree()
    now = state.load(root)
    if not (profile := profile or now.profile):
        raise AgentGitError(f"no profile is applied; pass --profile {'|'.join(PROFILES)}")
    policy = Policy(profile, now.all_rules(), list(now.listed))
    verdicts = Judge(policy, root, workspace.repo.cwd).command(command)
    overall = strictest(verdicts)
    return {
        "command": command,
        "profile": profile,
        "decision": overall.decision,
        "reason": overall.reason,
        "parts": [_part(verdict) for verdict in verdicts],
    }


def _part(verdict: Verdict) -> Json:
    return {"command": verdict.subject, "decision": verdict.decision, "reason": verdict.reason}
