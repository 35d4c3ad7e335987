"""Pointing git at a hooks folder of our own, when the one in use is not ours to edit.

`core.hooksPath` is set in an included file. The user's own value stays as it is, and a tool that
sets it again (husky does, on every `npm install`) does not unseat ours. The include holds only
while the repository stays where it is, so after a move git goes back to the user's hooks.
"""

from __future__ import annotations

import os
import re

from agentgit.system.files import remove
from agentgit.workspace.workspace import Workspace

_INCLUDED = "agentgit/hooks.config"


def own_folder(workspace: Workspace) -> str:
    return workspace.shared_file("hooks")


def users_folder(workspace: Workspace) -> str:
    """The folder that git would use if there were no redirection."""
    repo = workspace.repo
    values = repo.git("config", "-z", "--type=path", "--get-all", "core.hooksPath", check=False)
    paths = os.fsdecode(values.out).split("\0")[:-1]
    if theirs := [path for path in paths if path != own_folder(workspace)]:
        return os.path.normpath(os.path.join(repo.root or repo.git_dir, theirs[-1] or os.devnull))
    return os.path.join(repo.common_dir, "hooks")


def redirect(workspace: Workspace) -> None:
    repo = workspace.repo
    undo_redirect(workspace)  # so that ours comes last, and wins
    file = os.path.join(repo.common_dir, _INCLUDED)
    repo.git("config", "--file", file, "core.hooksPath", own_folder(workspace))
    common = re.sub(r"[][*?\\]", r"\\\g<0>", os.path.realpath(repo.common_dir))
    for place in (common, f"{common}/worktrees/*"):
        repo.git("config", "--local", "--add", f"includeIf.gitdir:{place}.path", _INCLUDED)


def undo_redirect(workspace: Workspace) -> None:
    repo = workspace.repo
    query = ("--local", "-z", "--name-only", "--fixed-value", "--get-regexp", r"^includeif\.")
    keys = os.fsdecode(repo.git("config", *query, _INCLUDED, check=False).out).split("\0")[:-1]
    for key in dict.fromkeys(keys):
        repo.git("config", "--local", "--fixed-value", "--unset-all", key, _INCLUDED)
    remove(os.path.join(repo.common_dir, _INCLUDED))
