"""Asks about generated files by a commit's `.gitattributes`, whatever is checked out now."""

import os
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from tempfile import TemporaryDirectory

from agentgit.git.generated_files import hand_written_files
from agentgit.git.objects import read_blobs
from agentgit.git.repo import Repo
from agentgit.model.ids import RepoPath
from agentgit.system.files import write_atomically


def hand_written_in(
    repo: Repo, commit: str, paths: Sequence[RepoPath], overlay: Mapping[RepoPath, bytes]
) -> list[RepoPath]:
    """As `hand_written_files`, in `commit` with the files of `overlay` laid over it.

    Git before 2.40 reads attributes only from files, so those that matter are copied out.
    """
    folders = {folder for path in paths for folder in PurePosixPath(path).parents}
    names = [RepoPath(str(each / ".gitattributes")) for each in folders if ".." not in each.parts]
    committed = read_blobs(repo, [f"{commit}:{name}" for name in names])
    with TemporaryDirectory(prefix="agentgit-") as worktree:
        for name, content in zip(names, committed, strict=True):
            if content := overlay.get(name, content):
                write_atomically(os.path.join(worktree, name), content)
        return hand_written_files(repo, paths, worktree)
