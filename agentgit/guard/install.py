"""Installs, updates, inspects and removes the shims, beside whatever hooks are there."""

import os
from collections.abc import Iterable
from typing import Literal

from agentgit.errors import AgentGitError
from agentgit.git.hooks_path import active_hooks_folder
from agentgit.guard.hook_folder import DISPLACED, HookFolder
from agentgit.guard.hooks_redirect import own_folder, redirect, undo_redirect, users_folder
from agentgit.guard.shim import read_shim, shim_text, updated_text
from agentgit.system.files import write_atomically
from agentgit.system.locks import Lock
from agentgit.system.safe_file_moves import permissions, remove_if_empty
from agentgit.workspace.workspace import Workspace

HookState = Literal["installed", "missing", "bypassed", "displaced", "broken"]

# The hooks that check a commit, and those that write, publish and fetch records.
CHECK_HOOKS = ("pre-commit", "commit-msg")
RECORD_HOOKS = ("prepare-commit-msg", "post-commit", "pre-push", "post-merge", "post-checkout")
# It runs before every commit, and takes back the hooks that lefthook replaced.
_RECLAIMING_HOOK = "post-index-change"
# Under a redirection these pass straight to the user's, even one that is written later.
_PASSED_ON = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-merge-commit", "pre-rebase"),
    *("post-rewrite", "pre-auto-gc", "sendemail-validate", *CHECK_HOOKS),
)
# These run very often, or change what git does by being there, so they get a shim only if in use.
_PASSED_ON_IF_PRESENT = (
    *("reference-transaction", "push-to-checkout", "pre-receive", "update", "proc-receive"),
    *("post-receive", "post-update", "p4-changelist", "p4-prepare-changelist"),
    *("p4-post-changelist", "p4-pre-submit", _RECLAIMING_HOOK),
)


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
            for path in folder.shims():
                if text := updated_text(path):
                    mode = permissions(path)
                    write_atomically(path, text, mode)
                    os.chmod(path, mode)  # whatever the umask is


def reclaim_hooks(workspace: Workspace) -> None:
    """Wrap the hooks that another installer put in the place of shims."""
    folder = HookFolder(users_folder(workspace))
    with _lock(workspace):
        for name in sorted(folder.wrapped_hooks()):
            shim = folder.shim_of(name)
            if shim and shim.endswith(DISPLACED):
                with open(shim, "rb") as file:
                    folder.wrap(name, file.read())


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
        elif shim.endswith(DISPLACED):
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
    names = set(served)
    for name in (*_PASSED_ON, *_PASSED_ON_IF_PRESENT):
        if os.path.isdir(os.path.join(users, f"{name}.d")):
            names.add(name)
    _remove_shims(workspace, except_in=folder.path)
    if redirected:
        names.update(_PASSED_ON)
        names.update(n for n in _PASSED_ON_IF_PRESENT if os.path.exists(os.path.join(users, n)))
        text = shim_text(served, redirected=True)
    else:
        names.add(_RECLAIMING_HOOK)
        names.update(folder.links_to(names))
        names.update(name for name in folder.wrapped_hooks() if folder.earlier_hook(name))
        text = shim_text([*served, _RECLAIMING_HOOK], redirected=False)
    for name in sorted(folder.wrapped_hooks() - names):
        folder.unwrap(name)
    for name in sorted(names):
        folder.wrap(name, text)
    _warn_of_leftovers(workspace, folder)
    if redirected:
        redirect(workspace)
    return folder.path


def _remove_shims(workspace: Workspace, except_in: str | None = None) -> None:
    for folder in _shim_folders(workspace):
        if folder.path != except_in:
            folder.unwrap_all()
            _warn_of_leftovers(workspace, folder)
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
        workspace.warn(f"another hook has taken the place of an earlier one, which is now {path}")


def _lock(workspace: Workspace, timeout_s: float = 120) -> Lock:
    return Lock(workspace.shared_file("install.lock"), timeout_s)
