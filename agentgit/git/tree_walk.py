"""Walking trees that a stranger may have made.

A few objects can name each other so as to stand for billions of paths, and `ls-tree` or
`diff-tree` would list them all. This walk does work in proportion to the objects.
"""

import os
import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from agentgit.git.command import GitError
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId

MAX_DEPTH = 8
MAX_REPEATS = 4  # of one folder's content under different names
MAX_TREE_BYTES = 128 << 20
_MAX_NAME = 1000
_FILE_MODE_START = b"100"
_FOLDER_MODE = b"40000"

# A path and its blob. It is a plain tuple, since `marshal` carries these to worker processes.
TreeFile = tuple[str, BlobId]


class _Folder(NamedTuple):
    prefix: str  # its path with a closing slash; empty at the top
    tree: str
    old_tree: str | None  # the one at this path in the commit that it is compared with


class TreeWalk:
    """One pass over any number of commits' trees.

    A folder that is too deep, too large, missing or repeated too often is listed as if it were a
    file, so that whoever reads it finds no blob there and reports it.
    """

    def __init__(self, repo: Repo, deepest: int = MAX_DEPTH) -> None:
        self._repo = repo
        self._deepest = deepest
        self._visits: dict[str, int] = {}

    def files(
        self, commit: str, base: str | None = None, folders: Container[str] | None = None
    ) -> Iterator[TreeFile]:
        """The path and id of each regular file that `base` lacks, or has with other content.

        With `folders`, only those are entered; each is named with its closing slash.
        """
        top = self._top_folder(commit, base)
        level = [top] if self._may_enter(top.tree, 0) else []
        depth = 0
        while level:
            depth += 1
            next_level = []
            for folder, data, old_data in self._read(level):
                if data is None:
                    yield folder.prefix[:-1] or ".", BlobId(folder.tree)
                    continue
                for path, oid, subfolder in _changed_entries(folder, data, old_data):
                    if subfolder and folders is not None and subfolder.prefix not in folders:
                        continue
                    if subfolder and self._may_enter(oid, depth):
                        next_level.append(subfolder)
                    else:
                        yield path, BlobId(oid)
            level = next_level

    def _top_folder(self, commit: str, base: str | None) -> _Folder:
        trees = self._repo.reader.ids([f"{oid}^{{tree}}" for oid in (commit, base) if oid])
        if not trees[0]:
            raise GitError(f"the commit {commit[:10]} or its tree is missing; run `git fsck`")
        return _Folder("", trees[0], trees[1] if base else None)

    def _may_enter(self, tree: str, depth: int) -> bool:
        visits = self._visits.get(tree, 0) + 1
        self._visits[tree] = visits
        return visits <= MAX_REPEATS and depth <= self._deepest

    def _read(self, level: list[_Folder]) -> Iterator[tuple[_Folder, bytes | None, bytes | None]]:
        """Each folder that has changed, with its tree's bytes and those of its old tree."""
        changed = [folder for folder in level if folder.tree != folder.old_tree]
        ids = [oid for folder in changed for oid in (folder.tree, folder.old_tree) if oid]
        contents = self._repo.reader.each(ids, "tree", MAX_TREE_BYTES)
        for folder in changed:
            data = next(contents)
            old_data = next(contents) if folder.old_tree else None
            yield folder, data, old_data


def _changed_entries(
    folder: _Folder, data: bytes, old_data: bytes | None
) -> Iterator[tuple[str, str, _Folder | None]]:
    """The path and id of each file and subfolder that the old tree lacks, and the subfolder."""
    entry = re.compile(rb"(\d+) ([^\0]*)\0(.{%d})" % (len(folder.tree) // 2), re.DOTALL)
    entries = entry.findall(data)
    old_entries = set(entry.findall(old_data or b""))
    if old_entries:
        entries = [each for each in entries if each not in old_entries]
    old_trees = {name: raw_id.hex() for mode, name, raw_id in old_entries if mode == _FOLDER_MODE}
    for mode, name, raw_id in entries:
        path = folder.prefix + os.fsdecode(name[:_MAX_NAME])
        oid = raw_id.hex()
        if mode.startswith(_FILE_MODE_START):
            yield path, oid, None
        elif mode == _FOLDER_MODE:
            yield path, oid, _Folder(path + "/", oid, old_trees.get(name))


def find_files(repo: Repo, commits: Iterable[str], paths: set[str]) -> list[TreeFile]:
    """The files at `paths` in each commit, in turn. Only the folders above them are read."""
    if not paths:
        return []
    folders = set()
    for path in paths:
        folder = path.rpartition("/")[0]
        while folder and folder + "/" not in folders:
            folders.add(folder + "/")
            folder = folder.rpartition("/")[0]
    walk = TreeWalk(repo)
    found = []
    for commit in commits:
        found += [(path, blob) for path, blob in walk.files(commit, None, folders) if path in paths]
    return found
