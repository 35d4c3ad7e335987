"""Sets a clone up: installs git's hooks, chooses the remote for records, and fetches them."""

from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.guard.detect_formatters import Proposal, propose_checks
from agentgit.guard.install import hook_states, install_hooks
from agentgit.guard.settings import Settings
from agentgit.lessons.keep_learning import catch_up_in_passing, learning_job, learns_unasked
from agentgit.lessons.learnt_summary import Learnt, sum_up
from agentgit.model.record import Json
from agentgit.recall.start_background_jobs import fetch_and_prepare
from agentgit.service.caller import Caller
from agentgit.store.remote_setup import connect_remote
from agentgit.store.remote_sync import RemoteSync, fetch_trusted
from agentgit.store.trust import suggest_upstream
from agentgit.tracking.prewarm import is_tracing
from agentgit.workspace.config import CONFIG_NAME
from agentgit.workspace.workspace import Workspace

__all__ = ["CONFIG_NAME", "CloneSetup", "Proposal", "set_up_clone", "set_up_if_new"]

_COMMITS_WORTH_A_WAIT = 10_000


class CloneSetup(NamedTuple):
    """What setting a clone up did, or in a dry run would do."""

    remote: str | None
    publish_mode: str  # "true", "push" or "false"
    commands: list[str]  # what commits will run, from the config
    hooks: list[str]
    fetched: int | None  # how many records came; None if there was no fetch, or it failed
    remote_url: str = ""  # with any secret masked
    proposal: Proposal | None = None
    is_prewarming: bool = False  # whether a background job is preparing answers
    learnt: Learnt | None = None  # what history taught; None if that is not known yet
    is_learning: bool = False  # whether a background job is reading history

    def as_json(self) -> Json:
        fields: Json = {
            "remote": self.remote,
            "publish": self.publish_mode,
            "hooks": self.hooks,
            "fetched": self.fetched,
        }
        if self.proposal is not None:
            fields |= self.proposal.as_json()
        fields["learnt"] = self.learnt.as_json() if self.learnt else None
        return fields | {"commands": self.commands}


def set_up_clone(
    caller: Caller,
    remote: str | None = None,
    *,
    guard: bool = True,
    detect: bool = False,
    dry_run: bool = False,
) -> CloneSetup:
    """Do what `git agent init` does. With `detect`, propose checks for the formatters in use."""
    workspace = caller.open_workspace()
    if not dry_run:
        workspace.require_writable()
    remote = workspace.choose_remote(remote)
    publish_mode = workspace.publish_mode
    proposal = propose_checks(workspace, dry_run) if detect else None
    commands = Settings(workspace.config).commands() if guard else []
    hooks = install_hooks(workspace, guard, dry_run)
    fetched = None
    if remote and not dry_run:
        fetched = _connect_and_fetch(workspace, remote)
    url = ""
    if remote and publish_mode != "false":
        url = workspace.redactor.mask(workspace.repo.setting(f"remote.{remote}.url"), [])
    is_prewarming = is_tracing(workspace)
    setup = CloneSetup(remote, publish_mode, commands, hooks, fetched, url, proposal, is_prewarming)
    return setup if dry_run else _with_learning(caller, workspace, setup)


def set_up_if_new(caller: Caller, dry_run: bool = False) -> CloneSetup | None:
    """Set up a clone that has no remote for records and no hooks. Return None for any other.

    This is a side job of `connect`, so hooks that cannot be installed only cause a warning.
    A dry run raises the same errors about bad settings as a real one.
    """
    workspace = caller.open_workspace()
    if workspace.remote or "installed" in hook_states(workspace).values():
        return None
    if not dry_run:
        workspace.require_writable()
    remote = workspace.choose_remote()
    publish_mode = workspace.publish_mode
    commands = Settings(workspace.config).commands()
    try:
        hooks = install_hooks(workspace, guard=True, dry_run=dry_run)
    except AgentGitError as error:
        hooks = []
        workspace.warn(f"the clients are connected, but git's hooks are not installed: {error}")
    fetched = None
    if remote and not dry_run:
        fetched = _connect_and_fetch(workspace, remote)
    setup = CloneSetup(remote, publish_mode, commands, hooks, fetched)
    return setup if dry_run else _with_learning(caller, workspace, setup)


def _with_learning(caller: Caller, workspace: Workspace, setup: CloneSetup) -> CloneSetup:
    if index := catch_up_in_passing(workspace, caller.progress, _COMMITS_WORTH_A_WAIT):
        return setup._replace(learnt=sum_up(index, new_commits=0))
    is_learning = learning_job(workspace).is_running()
    if learns_unasked(workspace) and not is_learning:
        workspace.warn("history has not been learnt from yet; `git agent learn` does that")
    return setup._replace(is_learning=is_learning)


def _connect_and_fetch(workspace: Workspace, remote: str) -> int | None:
    connect_remote(workspace, remote)
    suggest_upstream(workspace)
    for other, count in fetch_trusted(workspace).items():
        if count:
            workspace.warn(f"took {count} record(s) from {other}, which is trusted")
    try:
        return fetch_and_prepare(RemoteSync(workspace, remote))
    except AgentGitError as error:
        workspace.warn(str(error))
        return None
