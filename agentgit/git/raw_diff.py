"""Changed files with their blobs, as `git diff --raw` lists them."""

import os

from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, RepoPath


class ChangedFile:
    """One file's newer version, and its older. A side that has no file has an empty blob id."""

    def __init__(self, path: str, mode: str, blob: str, old_path: str, old_blob: str) -> None:
        self.path = RepoPath(path)
        self.mode = mode
        self.blob = _blob_id(blob)
        self.old_path = RepoPath(old_path)
        self.old_blob = _blob_id(old_blob)
        self.is_file = mode.startswith("100")  # not deleted, a symbolic link or a submodule
        self.unfiltered = False  # the working file is stored as it is, whatever the attributes say


def _blob_id(listed: str) -> BlobId:
    """Git lists a missing side as all zeros."""
    return BlobId(listed if listed.strip("0") else "")


def parse_raw(listing: bytes) -> list[ChangedFile]:
    """The files in the output of a diff with `--raw -z --no-abbrev`."""
    fields = filter(None, os.fsdecode(listing).split("\0"))
    files = []
    for header in fields:
        _, mode, old_blob, blob, status = header.split(" ")
        old_path = next(fields)
        is_renamed_or_copied = status[0] in "RC"
        path = next(fields) if is_renamed_or_copied else old_path
        files.append(ChangedFile(path, mode, blob, old_path, old_blob))
    return files


def changed_between(repo: Repo, old: str | None, new: str) -> list[ChangedFile]:
    """The files that differ between two commits. Without `old`, `new` is a first commit."""
    compared = (old, new) if old else ("--root", "--no-commit-id", new)
    options = ("-r", "--raw", "-z", "-M", "--ignore-submodules")
    return parse_raw(repo.git("diff-tree", *options, *compared, "--").out)
