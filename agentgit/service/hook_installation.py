"""Installs, updates, inspects and removes git's hooks."""

from typing import NamedTuple

from agentgit.git.hooks_path import active_hooks_folder
from agentgit.git.submodules import checked_out_submodules
from agentgit.guard import install
from agentgit.guard.install import HookState
from agentgit.guard.settings import Settings
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.workspace.workspace import Workspace


class RepositoryFolders(NamedTuple):
    """Where a repository is, and its submodules that are checked out, one level deep."""

    repository: str
    submodules: list[str]


class InstalledHooks(NamedTuple):
    """The hooks that were installed, and the config's commands that commits will now run."""

    repository: str
    hooks: list[str]
    commands: list[str]

    def as_json(self) -> Json:
        return self._asdict()


class RemovedHooks(NamedTuple):
    """The hooks that were removed."""

    repository: str
    hooks: list[str]

    def as_json(self) -> Json:
        return self._asdict()


class HooksStatus(NamedTuple):
    """The state of each hook."""

    repository: str
    folder: str  # the one that git takes hooks from
    hooks: dict[str, HookState]
    earlier: dict[str, str]  # the user's own hook that a shim runs first

    @property
    def all_installed(self) -> bool:
        return all(state == "installed" for state in self.hooks.values())

    def as_json(self) -> Json:
        return self._asdict()


def find_repository(caller: Caller, with_submodules: bool) -> RepositoryFolders:
    workspace = caller.open_workspace()
    submodules = checked_out_submodules(workspace.repo) if with_submodules else []
    return RepositoryFolders(_folder_of(workspace), submodules)


def install_hooks(caller: Caller, guard: bool = True, dry_run: bool = False) -> InstalledHooks:
    workspace = caller.open_workspace()
    if not dry_run:
        workspace.require_writable()
    commands = Settings(workspace.config).commands() if guard else []
    hooks = install.install_hooks(workspace, guard, dry_run)
    return InstalledHooks(_folder_of(workspace), hooks, commands)


def uninstall_hooks(caller: Caller, dry_run: bool = False) -> RemovedHooks:
    workspace = caller.open_workspace()
    if not dry_run:
        workspace.require_writable()
    return RemovedHooks(_folder_of(workspace), install.uninstall_hooks(workspace, dry_run))


def hooks_status(caller: Caller) -> HooksStatus:
    workspace = caller.open_workspace()
    states = install.hook_states(workspace)
    installed = [name for name, state in states.items() if state == "installed"]
    earlier = install.earlier_hooks(workspace, installed)
    return HooksStatus(_folder_of(workspace), active_hooks_folder(workspace.repo), states, earlier)


def _folder_of(workspace: Workspace) -> str:
    return workspace.repo.root or workspace.repo.git_dir
