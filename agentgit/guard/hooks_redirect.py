"""Points git at a hooks folder of agentgit's own, when the one in use is not ours to edit.

`core.hooksPath` is set in an included file. The user's own value stays as it is, and a tool that
sets it again (husky does, on every `npm install`) does not override ours. The include holds only
while the repository stays where it is, so after a move git goes back to the user's hooks.
"""

import os

from agentgit.git.hooks_path import configured_hooks_paths, include_hooks_path, remove_include
from agentgit.workspace.workspace import Workspace

_INCLUDED_CONFIG = "agentgit/hooks.config"


def own_folder(workspace: Workspace) -> str:
    """Return the folder that a redirection points git at."""
    return workspace.shared_file("hooks")


def users_folder(workspace: Workspace) -> str:
    """Return the folder that git would use if there were no redirection."""
    repo = workspace.repo
    paths = [path for path in configured_hooks_paths(repo) if path != own_folder(workspace)]
    if not paths:
        return os.path.join(repo.common_dir, "hooks")
    path = paths[-1] or os.devnull  # an empty value switches hooks off
    return os.path.normpath(os.path.join(repo.root or repo.git_dir, path))


def redirect(workspace: Workspace) -> None:
    include_hooks_path(workspace.repo, _INCLUDED_CONFIG, own_folder(workspace))


def undo_redirect(workspace: Workspace) -> None:
    remove_include(workspace.repo, _INCLUDED_CONFIG)
