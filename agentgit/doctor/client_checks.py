"""Checks the coding clients. Their hooks fail in silence, so nothing else would tell."""

from collections.abc import Iterator
from functools import partial

from agentgit.clients.connect import (
    CONNECTED,
    LACKS_NEWER_HOOKS,
    PARTIAL,
    UNREADABLE,
    client_states,
    connect,
    lacking_newer_hooks,
    unmet_needs,
)
from agentgit.clients.hook_failures import last_hook_failure
from agentgit.doctor.finding import ERROR, WARNING, Finding, finding_from_error, first_few
from agentgit.permissions.enforce import check_shell_parser
from agentgit.permissions.state import load_state
from agentgit.permissions.summaries import profile_status
from agentgit.workspace.workspace import Workspace


def check_clients(workspace: Workspace) -> Iterator[Finding]:
    """Each client that is connected must be wholly so, and its hooks must work."""
    states = client_states(workspace)
    for name, state in states.items():
        remedy = f"run `git agent connect {name}`"
        if state == PARTIAL:
            reconnect = partial(connect, workspace, [name])
            yield Finding(ERROR, f"{name} is only partly connected", remedy, reconnect)
        elif state == UNREADABLE:
            yield Finding(WARNING, f"{name}'s settings cannot be read", f"{remedy} to see why")
    for name in lacking_newer_hooks(workspace, states):
        remedy = f"`git agent connect {name}` would add them"
        yield Finding(WARNING, f"{name} {LACKS_NEWER_HOOKS}", remedy)
    if any(state in (CONNECTED, PARTIAL) for state in states.values()):
        for problem, remedy in unmet_needs(workspace):
            yield Finding(WARNING, problem, remedy)
    if failure := last_hook_failure(workspace):
        remedy = "mend that; the next session clears this"
        yield Finding(WARNING, f"a hook failed in {failure}", remedy)


def check_permissions(workspace: Workspace) -> Iterator[Finding]:
    """Nothing here has a fix: an agent may run `doctor --fix`, and may not change the profile."""
    if workspace.repo.root is None:
        return
    state = load_state(workspace.repo.root)
    if not state.profile:
        return
    # These raise the errors for which the hook objects to every call.
    state.policy()
    check_shell_parser()
    status = profile_status(workspace)
    if status.problem:
        yield finding_from_error(status.problem)
    elif status.outdated:
        problem = f"the {state.profile} profile is out of date with {first_few(status.outdated)}"
        yield Finding(WARNING, problem, "run `git agent permissions apply`")
