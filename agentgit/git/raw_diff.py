"""Changed files with their blobs, as `git diff --raw` lists them."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.git.repo import Repo


class Changed:
    """One file's newer version, and its older. A side that has no file has no blob."""

    def __init__(self, path: str, mode: str, blob: str, old_path: str, old_blob: str) -> None:
        self.path, self.mode, self.old_path = path, mode, old_path
        self.blob, self.old_blob = (name if name.strip("0") else "" for name in (blob, old_blob))
        self.is_file = mode.startswith("100")
        self.unfiltered = False  # the working file is stored as it is, whatever the attributes say


def parse_raw(listing: bytes) -> list[Changed]:
    """It takes the output of `--raw -z --no-abbrev`."""
    rows = filter(None, os.fsdecode(listing).split("\0"))
    files = []
    for about in rows:
        _, mode, old_blob, blob, status = about.split(" ")
        old_path = next(rows)
        path = next(rows) if status[0] in "RC" else old_path
        files.append(Changed(path, mode, blob, old_path, old_blob))
    return files


def changed_between(repo: Repo, old: str | None, new: str) -> list[Changed]:
    """Without `old`, `new` is a first commit."""
    compared = (old, new) if old else ("--root", "--no-commit-id", new)
    options = ("-r", "--raw", "-z", "-M", "--ignore-submodules")
    return parse_raw(repo.git("diff-tree", *options, *compared, "--").out)
