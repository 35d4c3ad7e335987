"""Checks of how a clone is set up."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from agentgit.agents import prompts
from agentgit.doctor.finding import ERROR, WARNING, Finding, some
from agentgit.guard.install import hook_states, install_hooks
from agentgit.guard.recovery import recover, run_lock, set_aside
from agentgit.guard.settings import Settings
from agentgit.store.exchange import Exchange, last_failure
from agentgit.store.holds import current_holds
from agentgit.store.merge_fetched import never_fetched, record_refs
from agentgit.store.refs import fetch_refspec
from agentgit.store.remote_setup import connect_remote, stale_refspecs
from agentgit.workspace.config import SECTIONS
from agentgit.workspace.workspace import Workspace


def check_settings(workspace: Workspace) -> Iterator[Finding]:
    """Reading a bad setting raises the error that names it."""
    workspace.config.only(SECTIONS)
    for setting in ("team_settings", "redactor", "publish_mode", "time_limit", "uses_branches"):
        getattr(workspace, setting)
    current_holds(workspace)
    Settings(workspace.config)
    prompts.brief_budget(workspace)
    for prompt in prompts.PROMPTS:
        prompts.is_on(workspace, prompt)
    yield from ()


def check_remote(workspace: Workspace) -> Iterator[Finding]:
    repo, remote = workspace.repo, workspace.remote
    if remote is None:
        if repo.remotes() and repo.root:  # choosing where records go is not ours to do
            yield Finding(WARNING, "no remote is chosen for records", "run `git agent init`")
        return
    workspace.choose_remote()
    reconnect = partial(connect_remote, workspace, remote)
    wanted = fetch_refspec(remote, workspace.uses_branches)
    if (named := repo.setting("agent.remote")) != remote:
        yield Finding(ERROR, f"the remote {named} was renamed to {remote}", mend=reconnect)
    elif stale := stale_refspecs(workspace):
        yield Finding(ERROR, f"{stale[0][0]} fetches records under an old name", mend=reconnect)
    elif wanted not in repo.config.get(f"remote.{remote}.fetch", ()):
        yield Finding(ERROR, f"`git fetch {remote}` brings no records", mend=reconnect)
    if never_fetched(workspace, record_refs(repo)):
        fetch = Exchange(workspace).fetch
        yield Finding(WARNING, "records have never been fetched", "run `git agent fetch`", fetch)
    if failure := last_failure(workspace):
        yield Finding(WARNING, failure.partition("; ")[0], "mend that, then `git agent push`")


def check_hooks(workspace: Workspace) -> Iterator[Finding]:
    if workspace.repo.root is None:
        return
    states = hook_states(workspace)
    gone = set(states.values()) == {"missing"}
    if gone and not workspace.remote:
        yield Finding(WARNING, "no hook is installed", "run `git agent init`")
        return
    # With every hook gone, nothing says that the guard was wanted, but for its config.
    guard = "hooks" in workspace.config.values if gone else "pre-commit" in states
    install = partial(install_hooks, workspace, guard=guard)
    for state in sorted(set(states.values()) - {"installed"}):
        names = ", ".join(name for name in states if states[name] == state)
        yield Finding(ERROR, f"{state}: {names}", mend=install)


def check_set_aside(workspace: Workspace) -> Iterator[Finding]:
    def put_back() -> None:
        with run_lock(workspace):
            recover(workspace)

    groups: dict[tuple[str, str], list[str]] = {}
    for item in set_aside(workspace):
        groups.setdefault((item["state"], item["worktree"]), []).append(item["path"])
    for (state, worktree), paths in groups.items():
        mendable = state == "aside" and worktree == workspace.repo.root
        problem = f"a hook set aside your changes to {some(paths)}"
        remedy = f"run `git agent recover` in {worktree}"
        yield Finding(ERROR, problem, remedy, put_back if mendable else None)
