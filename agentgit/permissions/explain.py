"""Explains the verdict on a command, part by part."""

from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.permissions.command_checker import CommandChecker
from agentgit.permissions.profiles import PROFILES
from agentgit.permissions.state import load_state
from agentgit.permissions.tool_checker import Verdict, strictest
from agentgit.workspace.workspace import Workspace


class Explanation(NamedTuple):
    """The verdict on a command, which is the strictest of those on its `parts`."""

    command: str
    profile: str
    decision: str
    reason: str
    parts: list[Verdict]

    def as_json(self) -> Json:
        parts = [
            {"command": part.subject, "decision": part.decision, "reason": part.reason}
            for part in self.parts
        ]
        return self._asdict() | {"parts": parts}


def explain(workspace: Workspace, command: str, profile: str | None) -> Explanation:
    """Checks `command` under the user's rules and `profile`, or else the applied profile."""
    root = workspace.repo.worktree()
    state = load_state(root)
    if not profile and not state.profile:
        raise AgentGitError(f"no profile is applied; pass --profile {'|'.join(PROFILES)}")
    policy = state.policy(profile)
    parts = CommandChecker(policy, root, workspace.repo.cwd).check_command(command)
    overall = strictest(parts)
    return Explanation(command, policy.profile, overall.decision, overall.reason, parts)
