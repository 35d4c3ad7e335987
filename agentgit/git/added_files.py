"""The files that commits added to a folder."""

import os

from agentgit.git.repo import Repo
from agentgit.git.tree_walk import TreeFile
from agentgit.model.ids import BlobId


def files_added(
    repo: Repo, folder: str, tip: str, since: str | None, first_parent: bool = False
) -> list[TreeFile]:
    """Each version of a regular file in `folder` that a commit in `since..tip` brought.

    A `since` that names nothing excludes nothing. With `first_parent`, a merged branch counts only
    by what its merge brought.
    """
    walk = ["--ignore-missing", "--full-history", *(["--first-parent"] if first_parent else [])]
    revisions = [tip, f"^{since}"] if since else [tip]
    commits = repo.git("rev-list", *walk, *revisions, "--", folder).out
    if not commits:
        return []
    shape = ("-r", "--root", "-z", "--no-commit-id", "--no-renames", "--diff-merges=first-parent")
    listing = repo.git("diff-tree", "--stdin", *shape, "--raw", "--", folder, stdin=commits).out
    fields = os.fsdecode(listing).split("\0")
    found: dict[TreeFile, None] = {}
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, blob, _ = header.split(" ")
        if mode.startswith("100"):
            found[path, BlobId(blob)] = None
    return list(found)
