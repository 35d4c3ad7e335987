"""Reads git's settings for colour and paging."""

from agentgit.git.repo import Repo
from agentgit.system.terminal import ColourMode


def colour_mode(repo: Repo) -> ColourMode:
    """Return `color.ui` as git reads it: any true value means `auto`, and any false one `never`."""
    value = (repo.setting("color.ui") or "").lower()
    if value == "always":
        return "always"
    if value == "never" or not repo.flag("color.ui", True):
        return "never"
    return "auto"


def pager_command(repo: Repo) -> str | None:
    """Return the shell command that git would page `git agent` with, if any."""
    if not repo.flag("pager.agent", True):
        return None
    command = repo.git("var", "GIT_PAGER").text
    return None if command == "cat" else command
