"""Finds the working files that an agent's tool names, and reads them."""

import os
from collections.abc import Iterable

from agentgit.errors import AgentGitError
from agentgit.git.repo import Repo
from agentgit.model.ids import RepoPath

MAX_FILE_BYTES = 1 << 20  # of a file whose authorship is noted
_SNIFFED_BYTES = 8000  # as git decides what is binary
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def repository_paths(repo: Repo, files: Iterable[str]) -> list[RepoPath]:
    """Returns the path of each file that is this repository's, and not a nested one's."""
    paths = []
    for file in files:
        try:
            path = repo.relative(os.path.realpath(file))
        except (AgentGitError, ValueError):  # it is outside, or its name holds a NUL
            continue
        if not _is_in_nested_repository(repo.worktree(), path):
            paths.append(path)
    return list(dict.fromkeys(paths))


def read_text_file(folder: str, name: str) -> bytes | None:
    """Returns a file's bytes, which are empty if there is no such file.

    It returns None for what is not credited: a binary or a large file, a link, or a folder.
    """
    file = os.path.join(folder, name)
    if not os.path.lexists(file):
        return b""
    if os.path.islink(file) or not os.path.isfile(file) or os.path.getsize(file) > MAX_FILE_BYTES:
        return None
    with open(file, "rb") as opened:
        data = opened.read(MAX_FILE_BYTES + 1)
    is_binary = b"\0" in data[:_SNIFFED_BYTES] and not data.startswith(_UTF16_MARKS)
    return None if is_binary else data


def _is_in_nested_repository(root: str, path: RepoPath) -> bool:
    folder = os.path.dirname(path)
    while folder:
        if os.path.exists(os.path.join(root, folder, ".git")):
            return True
        folder = os.path.dirname(folder)
    return False
