"""Symbolic links that git has checked out as plain files, as it does with `core.symlinks=false`."""

import os

from agentgit.git.repo import Repo

_LINK_MODE = "120000"
_MAX_TARGET_BYTES = 4096
_MAX_HOPS = 8


def follow_links(repo: Repo, file: str) -> str:
    """Where `file` would lead if such files were links. Each holds the path of its target."""
    if repo.flag("core.symlinks", default=True) or not repo.root:
        return file
    for _ in range(_MAX_HOPS):
        link = _first_link(repo, repo.root, file)
        if link is None:
            break
        with open(link, "rb") as opened:
            target = os.fsdecode(opened.read(_MAX_TARGET_BYTES)).rstrip("\r\n")
        if not target or "\n" in target or "\0" in target:  # someone has written over it
            break
        file = os.path.normpath(os.path.join(os.path.dirname(link), target)) + file[len(link) :]
    return file


def _first_link(repo: Repo, root: str, file: str) -> str | None:
    """The file itself, or the one that stands where a folder above it should, if it is a link."""
    while file.startswith(f"{root}/"):
        if os.path.isfile(file) and not os.path.islink(file):
            staged = repo.git("ls-files", "--stage", "--", file, check=False).text
            return file if staged.startswith(_LINK_MODE) else None
        file = os.path.dirname(file)
    return None
