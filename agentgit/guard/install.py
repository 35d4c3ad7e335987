"""Installing the shims, beside whatever hooks are there."""

from __future__ import annotations

import os

from agentgit.errors import AgentGitError
from agentgit.guard import safe_file_moves as moves
from agentgit.guard.redirect import own_folder, redirect, undo_redirect, users_folder
from agentgit.guard.shim import setting, shim_text
from agentgit.guard.wrapping import DISPLACED, HookFolder
from agentgit.system.files import Lock
from agentgit.workspace.workspace import Workspace

GUARDING_HOOKS = ("pre-commit", "commit-msg")
CARRYING_HOOKS = ("prepare-commit-msg", "post-commit", "pre-push", "post-merge", "post-checkout")
# It runs before every commit, and takes back the places that lefthook took.
_SENTINEL = "post-index-change"
# Under a redirection these pass straight to the user's, even one that is written later.
_PASSED_ON = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-merge-commit", "pre-rebase"),
    *("post-rewrite", "pre-auto-gc", "sendemail-validate", *GUARDING_HOOKS),
)
# These run very often, or change what git does by being there, so they get a shim only if in use.
_PASSED_ON_IF_PRESENT = (
    *("reference-transaction", "push-to-checkout", "pre-receive", "update", "proc-receive"),
    *("post-receive", "post-update", "p4-changelist", "p4-prepare-changelist"),
    *("p4-post-changelist", "p4-pre-submit", _SENTINEL),
)


def install_hooks(workspace: Workspace, guard: bool = True, dry_run: bool = False) -> list[str]:
    """Returns the hooks that are in place."""
    served = [*(GUARDING_HOOKS if guard else ()), *CARRYING_HOOKS]
    if dry_run:
        return served
    with _lock(workspace):
        theirs = users_folder(workspace)
        redirected = _needs_redirect(workspace, theirs)
        folder = HookFolder(own_folder(workspace) if redirected else theirs)
        known = (*_PASSED_ON, *_PASSED_ON_IF_PRESENT)
        names = {*served, *(n for n in known if os.path.isdir(os.path.join(theirs, f"{n}.d")))}
        _remove(workspace, but=folder.path)
        if redirected:
            names |= {*_PASSED_ON, *(n for n in known if os.path.exists(os.path.join(theirs, n)))}
        else:
            names |= {_SENTINEL}
            names |= folder.aliases(names) | {n for n in folder.wrapped() if folder.earlier(n)}
        text = shim_text(served if redirected else [*served, _SENTINEL], redirected)
        for name in sorted(folder.wrapped() - names):
            folder.unwrap(name)
        for name in sorted(names):
            folder.wrap(name, text)
        _tell_of_leftovers(workspace, folder)
        if redirected:
            redirect(workspace)
    if os.path.realpath(active_folder(workspace)) != os.path.realpath(folder.path):
        raise AgentGitError(
            "core.hooksPath is set for this worktree or this command, and overrides the hooks; "
            "move it to the repository's config, and run `git agent hooks install`"
        )
    return served


def uninstall_hooks(workspace: Workspace, dry_run: bool = False) -> list[str]:
    """Returns the hooks that were there."""
    present = {name for folder in _folders(workspace) for name in folder.wrapped()}
    if not dry_run:
        with _lock(workspace):
            _remove(workspace)
    return [name for name in (*GUARDING_HOOKS, *CARRYING_HOOKS) if name in present]


def reclaim_hooks(workspace: Workspace) -> None:
    """Wrap the hooks that another installer put in the place of shims."""
    folder = HookFolder(users_folder(workspace))
    with _lock(workspace):
        for name in sorted(folder.wrapped()):
            if (shim := folder.shim_of(name) or "").endswith(DISPLACED):
                with open(shim, "rb") as file:
                    folder.wrap(name, file.read())


def hook_states(workspace: Workspace) -> dict[str, str]:
    """Each hook is `installed`, or else `missing`, `bypassed`, `displaced` or `broken`.

    The two guarding hooks are left out where they were declined.
    """
    active = HookFolder(active_folder(workspace))
    shims = [s for f in (active, *_folders(workspace)) for s in map(f.shim_of, CARRYING_HOOKS) if s]
    declined = shims and GUARDING_HOOKS[0] not in " ".join(setting(shims[0], "serves")).split()
    elsewhere = {name for folder in _folders(workspace) for name in folder.wrapped()}
    states = {}
    for name in (*(() if declined else GUARDING_HOOKS), *CARRYING_HOOKS):
        if (shim := active.shim_of(name)) is None:
            states[name] = "bypassed" if name in elsewhere else "missing"
        elif shim.endswith(DISPLACED):
            states[name] = "displaced"
        else:
            needs = [*setting(shim, "python"), *setting(shim, "entry")]
            works = os.access(shim, os.X_OK) and len(needs) == 2 and all(map(os.path.exists, needs))
            states[name] = "installed" if works else "broken"
    return states


def earlier_hooks(workspace: Workspace, names: list[str]) -> dict[str, str]:
    """The user's own hook that each of these shims runs first."""
    theirs = users_folder(workspace)
    if active_folder(workspace) == own_folder(workspace):
        paths = {name: os.path.join(theirs, name) for name in names}
    else:
        paths = {name: HookFolder(theirs).earlier(name) or "" for name in names}
    return {name: path for name, path in paths.items() if os.access(path, os.X_OK)}


def active_folder(workspace: Workspace) -> str:
    return workspace.repo.git("rev-parse", "--path-format=absolute", "--git-path", "hooks").text


def _needs_redirect(workspace: Workspace, theirs: str) -> bool:
    repo = workspace.repo
    # husky will point git at its own folder at the next `npm install`, if it has not yet.
    return not _is_private(workspace, theirs) or os.path.isdir(f"{repo.root or repo.cwd}/.husky")


def _is_private(workspace: Workspace, folder: str) -> bool:
    common = os.path.realpath(workspace.repo.common_dir)
    return os.path.realpath(folder).startswith(common + os.sep) and not os.path.islink(folder)


def _folders(workspace: Workspace) -> list[HookFolder]:
    """Every folder in which shims may stand."""
    usual = os.path.join(workspace.repo.common_dir, "hooks")
    paths = dict.fromkeys((own_folder(workspace), usual, users_folder(workspace)))
    return [HookFolder(path) for path in paths if _is_private(workspace, path)]


def _remove(workspace: Workspace, but: str = "") -> None:
    for folder in _folders(workspace):
        if folder.path != but:
            folder.unwrap_all()
            _tell_of_leftovers(workspace, folder)
    if (own := own_folder(workspace)) != but:
        undo_redirect(workspace)
        for name in os.listdir(own) if os.path.isdir(own) else ():
            workspace.warn(f"{own}/{name} is another tool's, and no longer runs; install it again")
        moves.remove_if_empty(own)


def _tell_of_leftovers(workspace: Workspace, folder: HookFolder) -> None:
    for path in folder.leftovers:
        workspace.warn(f"another hook has taken the place of an earlier one, which is now {path}")


def _lock(workspace: Workspace) -> Lock:
    return Lock(workspace.shared_file("install.lock"))
