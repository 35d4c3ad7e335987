"""Checks of the coding clients. Their hooks fail in silence, so nothing else would tell."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from agentgit.agents.hooks import last_failure
from agentgit.clients.connect import (
    CONNECTED,
    PARTIAL,
    UNREADABLE,
    client_states,
    connect,
    unmet_needs,
)
from agentgit.doctor.finding import ERROR, WARNING, Finding, some
from agentgit.permissions.state import load_state
from agentgit.permissions.summaries import profile_status
from agentgit.workspace.workspace import Workspace


def check_clients(workspace: Workspace) -> Iterator[Finding]:
    states = client_states(workspace)
    for name, found in states.items():
        remedy = f"run `git agent connect {name}`"
        if found == PARTIAL:
            mend = partial(connect, workspace, [name])
            yield Finding(ERROR, f"{name} is only partly connected", remedy, mend)
        elif found == UNREADABLE:
            yield Finding(WARNING, f"{name}'s settings cannot be read", f"{remedy} to see why")
    if {CONNECTED, PARTIAL}.intersection(states.values()):
        yield from (Finding(WARNING, *need) for need in unmet_needs(workspace))
    if failure := last_failure(workspace):
        remedy = "mend that; the next session clears this"
        yield Finding(WARNING, f"a hook failed in {failure}", remedy)


def check_permissions(workspace: Workspace) -> Iterator[Finding]:
    """Nothing here is mended: an agent may run `doctor --fix`, and may not change the profile."""
    if workspace.repo.root is None or not (applied := load_state(workspace.repo.root)).profile:
        return
    applied.policy()  # what the hook does first
    status = profile_status(workspace)
    if status.problem:
        yield Finding.from_error(status.problem)
    elif status.outdated:
        problem = f"the {applied.profile} profile is out of date with {some(status.outdated)}"
        yield Finding(WARNING, problem, "run `git agent permissions apply`")
