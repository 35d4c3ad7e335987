"""Checks how a clone is set up: its settings, its remote and its git hooks."""

from collections.abc import Iterator
from functools import partial

from agentgit.doctor.finding import ERROR, WARNING, Finding, finding_from_error, first_few
from agentgit.guard.hook_problems import hook_problems
from agentgit.guard.install import hook_states, install_hooks
from agentgit.guard.recovery import recover, run_lock, stashed_files
from agentgit.guard.settings import Settings
from agentgit.guard.stash import ASIDE
from agentgit.lessons.switch import captures_attempts, warns_of_repeats
from agentgit.recall.opening_brief import check_prompt_settings
from agentgit.store.holds import current_holds
from agentgit.store.merge_fetched import never_fetched
from agentgit.store.publish_failure import last_failure
from agentgit.store.refs import fetch_refspec, record_refs
from agentgit.store.remote_setup import connect_remote, stale_refspecs
from agentgit.store.remote_sync import RemoteSync
from agentgit.trackers.connection import saved_connection, shares_text
from agentgit.workspace.config import IGNORED_KEY
from agentgit.workspace.workspace import Workspace


def check_settings(workspace: Workspace) -> list[Finding]:
    """Reads every setting. A bad one raises the error that names it, which is the finding."""
    _ = workspace.team_settings
    _ = workspace.redactor
    _ = workspace.publish_mode
    _ = workspace.time_limit
    _ = workspace.uses_branches
    current_holds(workspace)
    Settings(workspace.config)
    check_prompt_settings(workspace)
    warns_of_repeats(workspace)
    captures_attempts(workspace)
    saved_connection(workspace)
    shares_text(workspace)
    ignored = [warning for warning in workspace.warnings if warning.endswith(IGNORED_KEY)]
    for warning in ignored:
        workspace.warnings.remove(warning)  # as a finding, it is shown once
    return [finding_from_error(warning)._replace(severity=WARNING) for warning in ignored]


def check_remote(workspace: Workspace) -> Iterator[Finding]:
    """A remote must be chosen, and records must come from it and go to it."""
    repo = workspace.repo
    remote = workspace.remote
    if remote is None:
        if repo.remotes() and repo.root:  # no fix: where records go is the user's choice
            yield Finding(WARNING, "no remote is chosen for records", "run `git agent init`")
        return
    workspace.choose_remote()  # raises if the chosen one is gone
    if problem := _refspec_problem(workspace, remote):
        yield Finding(ERROR, problem, fix=partial(connect_remote, workspace, remote))
    if never_fetched(workspace, record_refs(repo)):
        fetch = RemoteSync(workspace).fetch
        yield Finding(WARNING, "records have never been fetched", "run `git agent fetch`", fetch)
    if failure := last_failure(workspace):
        yield Finding(WARNING, failure.partition("; ")[0], "mend that, then `git agent push`")


def _refspec_problem(workspace: Workspace, remote: str) -> str | None:
    """Returns why the user's own `git fetch` would not bring records as it should."""
    wanted = fetch_refspec(remote, workspace.uses_branches)
    chosen_name = workspace.repo.setting("agent.remote")
    if chosen_name != remote:
        return f"the remote {chosen_name} was renamed to {remote}"
    if stale := stale_refspecs(workspace):
        return f"{stale[0].remote} fetches records under an old name"
    if wanted not in workspace.repo.config.get(f"remote.{remote}.fetch", ()):
        return f"`git fetch {remote}` brings no records"
    return None


def check_hooks(workspace: Workspace) -> Iterator[Finding]:
    """Each of our git hooks must be installed where git will run it."""
    if workspace.repo.root is None:
        return
    states = hook_states(workspace)
    all_missing = all(state == "missing" for state in states.values())
    if all_missing and not workspace.remote:
        yield Finding(WARNING, "no hook is installed", "run `git agent init`")
        return
    # With every hook gone, only the settings can say whether the guard was wanted.
    wants_guard = "hooks" in workspace.config.values if all_missing else "pre-commit" in states
    install = partial(install_hooks, workspace, guard=wants_guard)
    for state in sorted(set(states.values()) - {"installed"}):
        names = ", ".join(name for name in states if states[name] == state)
        yield Finding(ERROR, f"{state}: {names}", fix=install)
    for found in hook_problems(workspace):
        fix = install if found.is_mended_by_installing else None
        yield Finding(ERROR, found.problem, found.remedy, fix)


def check_set_aside(workspace: Workspace) -> Iterator[Finding]:
    """No uncommitted work may be left where an interrupted hook stashed it."""
    groups: dict[tuple[str, str], list[str]] = {}
    for file in stashed_files(workspace):
        groups.setdefault((file.state, file.worktree), []).append(file.path)
    for (state, worktree), paths in groups.items():
        problem = f"a hook set aside your changes to {first_few(paths)}"
        remedy = f"run `git agent recover` in {worktree}"
        if state == ASIDE and worktree == workspace.repo.root:
            yield Finding(ERROR, problem, remedy, partial(_put_back, workspace))
        else:
            yield Finding(ERROR, problem, remedy)


def _put_back(workspace: Workspace) -> None:
    with run_lock(workspace):
        recover(workspace)
