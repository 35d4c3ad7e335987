"""Reads which folder git takes hooks from, and overrides it through an included config file."""

import os
import re

from agentgit.git.repo import Repo
from agentgit.system.files import remove


def active_hooks_folder(repo: Repo) -> str:
    return repo.git("rev-parse", "--path-format=absolute", "--git-path", "hooks").text


def configured_hooks_paths(repo: Repo) -> list[str]:
    """Return every value of `core.hooksPath`, with `~` expanded. The last one is in force."""
    values = repo.git("config", "-z", "--type=path", "--get-all", "core.hooksPath", check=False)
    return os.fsdecode(values.out).split("\0")[:-1]


def include_hooks_path(repo: Repo, config_file: str, folder: str) -> None:
    """Set `core.hooksPath` in a file that is included only while the repository stays in place.

    `config_file` is relative to the common git folder.
    """
    remove_include(repo, config_file)  # so that it comes last, and wins
    path = os.path.join(repo.common_dir, config_file)
    repo.git("config", "--file", path, "core.hooksPath", folder)
    common_dir = re.sub(r"[][*?\\]", r"\\\g<0>", os.path.realpath(repo.common_dir))
    for glob in (common_dir, f"{common_dir}/worktrees/*"):
        repo.git("config", "--local", "--add", f"includeIf.gitdir:{glob}.path", config_file)


def remove_include(repo: Repo, config_file: str) -> None:
    """Delete `config_file`, and every conditional include of it."""
    query = ("--local", "-z", "--name-only", "--fixed-value", "--get-regexp", r"^includeif\.")
    keys = repo.git("config", *query, config_file, check=False).out
    for key in dict.fromkeys(os.fsdecode(keys).split("\0")[:-1]):
        repo.git("config", "--local", "--fixed-value", "--unset-all", key, config_file)
    remove(os.path.join(repo.common_dir, config_file))
