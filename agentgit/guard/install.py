"""Installs, updates, inspects and removes the shims, beside whatever hooks are there."""

import os
from collections.abc import Iterable
from typing import Literal

from agentgit.errors import AgentGitError
from agentgit.git.hooks_path import active_hooks_folder
from agentgit.guard.hook_folder import DISPLACED, HookFolder
from agentgit.guard.hook_names import (
    CHECK_HOOKS,
    PASSED_ON,
    PASSED_ON_IF_PRESENT,
    RECLAIMING_HOOK,
    RECORD_HOOKS,
)
from agentgit.guard.hooks_redirect import own_folder, redirect, undo_redirect, users_folder
from agentgit.guard.shim import ShimSettings, current_checksum, is_shim, new_settings, read_shim
from agentgit.system.files import remove_tree, write_atomically
from agentgit.system.locks import Lock
from agentgit.system.safe_file_moves import permissions, remove_if_empty
from agentgit.workspace.workspace import Workspace

HookState = Literal["installed", "missing", "bypassed", "displaced", "broken"]
# A copy of each script that has replaced a shim and calls it. The shim reads this folder too.
_CHAINING_SCRIPTS = "chained"


def install_hooks(workspace: Workspace, guard: bool = True, dry_run: bool = False) -> list[str]:
    """Return the hooks that agentgit now serves. Without `guard`, commits are not checked."""
    served = _served_hooks(guard)
    if dry_run:
        return served
    with _lock(workspace):
        folder = _write_shims(workspace, served)
    if os.path.realpath(active_hooks_folder(workspace.repo)) != os.path.realpath(folder):
        raise AgentGitError(
            "core.hooksPath is set for this worktree or this command, and overrides the hooks; "
            "move it to the repository's config, and run `git agent hooks install`"
        )
    return served


def uninstall_hooks(workspace: Workspace, dry_run: bool = False) -> list[str]:
    """Return the hooks that agentgit served."""
    present = _wrapped_anywhere(workspace)
    if not dry_run:
        with _lock(workspace):
            _remove_shims(workspace)
    return [name for name in _served_hooks(guard=True) if name in present]


def update_shims(workspace: Workspace) -> None:
    """Rewrite each unedited shim that another release wrote. Raise `BusyError` during an install.

    Each is replaced by a rename, since a shell may still be reading the old file.
    """
    with _lock(workspace, timeout_s=0):
        for folder in _shim_folders(workspace):
            for path, name in folder.shims().items():
                shim = read_shim(path)
                if not shim.is_edited and shim.checksum != current_checksum():
                    text = shim.rewritten({**shim.settings, "hook": name})
                    mode = permissions(path)
                    write_atomically(path, text, mode)
                    os.chmod(path, mode)  # whatever the umask is


def reclaim_hooks(workspace: Workspace) -> None:
    """Wrap the scripts that other installers put in the place of shims, and that call none."""
    with _lock(workspace):
        for folder in _shim_folders(workspace):
            if path := folder.shim_of(RECLAIMING_HOOK):
                shim = read_shim(path)
                settings = {key: value for key, value in shim.settings.items() if key != "checksum"}
                for name in shim.value("serves").split():
                    _reclaim(workspace, folder, name, settings)
                _warn_of_leftovers(workspace, folder)


def _reclaim(workspace: Workspace, folder: HookFolder, name: str, settings: ShimSettings) -> None:
    hook = os.path.join(folder.path, name)
    if not os.path.isfile(hook) or is_shim(os.path.realpath(hook)):
        return
    if folder.running_shim(name):
        # The shim compares the script with this copy, and starts no Python while they are equal.
        with open(hook, "rb") as script:
            write_atomically(workspace.shared_file(_CHAINING_SCRIPTS, name), script.read())
        return
    is_by_lefthook = folder.shim_of(name) == hook + DISPLACED  # which does it at every install
    folder.wrap(name, settings)
    if not is_by_lefthook:
        moved_to = folder.earlier_hook(name)
        workspace.warn(f"a script replaced the {name} hook; it is now {moved_to}, and both run")


def hook_states(workspace: Workspace) -> dict[str, HookState]:
    """Return each hook's state. The two that check commits are left out if they were declined."""
    active = HookFolder(active_hooks_folder(workspace.repo))
    guard = _wants_guard([active, *_shim_folders(workspace)])
    wrapped = _wrapped_anywhere(workspace)
    states: dict[str, HookState] = {}
    for name in _served_hooks(guard):
        shim = active.shim_of(name)
        if shim is None:
            states[name] = "bypassed" if name in wrapped else "missing"
        elif not active.running_shim(name):
            states[name] = "displaced"
        else:
            states[name] = "installed" if _can_start_agentgit(shim) else "broken"
    return states


def earlier_hooks(workspace: Workspace, names: Iterable[str]) -> dict[str, str]:
    """Return the user's own hook that each of these shims runs first, where there is one."""
    folder = HookFolder(users_folder(workspace))
    is_redirected = active_hooks_folder(workspace.repo) == own_folder(workspace)
    found = {}
    for name in names:
        path = os.path.join(folder.path, name) if is_redirected else folder.earlier_hook(name)
        if path and os.access(path, os.X_OK):
            found[name] = path
    return found


def _served_hooks(guard: bool) -> list[str]:
    return [*CHECK_HOOKS, *RECORD_HOOKS] if guard else [*RECORD_HOOKS]


def _write_shims(workspace: Workspace, served: list[str]) -> str:
    """Return the folder that now holds the shims."""
    users = users_folder(workspace)
    redirected = _needs_redirect(workspace, users)
    folder = HookFolder(own_folder(workspace) if redirected else users)
    served = [*served, RECLAIMING_HOOK]
    names = set(served)
    for name in (*PASSED_ON, *PASSED_ON_IF_PRESENT):
        if os.path.isdir(os.path.join(users, f"{name}.d")):
            names.add(name)
    _remove_shims(workspace, except_in=folder.path)
    if redirected:
        names.update(PASSED_ON)
        names.update(n for n in PASSED_ON_IF_PRESENT if os.path.exists(os.path.join(users, n)))
    else:
        names.update(folder.links_to(names))
        names.update(name for name in folder.wrapped_hooks() if folder.earlier_hook(name))
    settings = new_settings(served, redirected)
    for name in sorted(folder.wrapped_hooks() - names):
        folder.unwrap(name)
    for name in sorted(names):
        folder.wrap(name, settings)
    _warn_of_leftovers(workspace, folder)
    if redirected:
        redirect(workspace)
    return folder.path


def _remove_shims(workspace: Workspace, except_in: str | None = None) -> None:
    for folder in _shim_folders(workspace):
        if folder.path != except_in:
            folder.unwrap_all()
            _warn_of_leftovers(workspace, folder)
    remove_tree(workspace.shared_file(_CHAINING_SCRIPTS))
    own = own_folder(workspace)
    if own == except_in:
        return
    undo_redirect(workspace)
    if os.path.isdir(own):
        for name in os.listdir(own):
            workspace.warn(f"{own}/{name} is another tool's, and no longer runs; install it again")
        remove_if_empty(own)


def _wants_guard(folders: Iterable[HookFolder]) -> bool:
    """Whether the first shim found serves the hooks that check commits. True if there is none."""
    for folder in folders:
        for name in RECORD_HOOKS:
            if shim := folder.shim_of(name):
                return "pre-commit" in read_shim(shim).value("serves").split()
    return True


def _can_start_agentgit(path: str) -> bool:
    shim = read_shim(path)
    has_python = os.path.exists(shim.value("python"))
    return os.access(path, os.X_OK) and has_python and os.path.exists(shim.value("entry"))


def _needs_redirect(workspace: Workspace, users: str) -> bool:
    repo = workspace.repo
    # husky will point git at its own folder at the next `npm install`, if it has not yet.
    uses_husky = os.path.isdir(os.path.join(repo.root or repo.cwd, ".husky"))
    return uses_husky or not _is_in_git_folder(workspace, users)


def _is_in_git_folder(workspace: Workspace, folder: str) -> bool:
    common_dir = os.path.realpath(workspace.repo.common_dir)
    return os.path.realpath(folder).startswith(common_dir + os.sep) and not os.path.islink(folder)


def _shim_folders(workspace: Workspace) -> list[HookFolder]:
    """Return every folder that may hold shims."""
    default = os.path.join(workspace.repo.common_dir, "hooks")
    paths = dict.fromkeys([own_folder(workspace), default, users_folder(workspace)])
    return [HookFolder(path) for path in paths if _is_in_git_folder(workspace, path)]


def _wrapped_anywhere(workspace: Workspace) -> set[str]:
    return {name for folder in _shim_folders(workspace) for name in folder.wrapped_hooks()}


def _warn_of_leftovers(workspace: Workspace, folder: HookFolder) -> None:
    for path in folder.leftovers:
        workspace.warn(f"an earlier hook has lost its place and no longer runs; it is now {path}")


def _lock(workspace: Workspace, timeout_s: float = 120) -> Lock:
    return Lock(workspace.shared_file("install.lock"), timeout_s)
