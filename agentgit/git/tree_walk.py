"""Walking trees that a stranger may have made.

A few objects can name each other so as to stand for billions of paths, and `ls-tree` or
`diff-tree` would list them all. This walk does work in proportion to the objects.
"""

from __future__ import annotations

import os
import re

from agentgit.git.cat_file import reader
from agentgit.system.process import GitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from agentgit.git.repo import Repo

MAX_DEPTH = 8
MAX_REPEATS = 4  # of one folder's content under different names
MAX_TREE_BYTES = 128 << 20
_MAX_NAME = 1000


class Walk:
    """One pass over any number of commits' trees.

    A folder that is too deep, too large, missing or repeated too often is listed as if it were a
    file, so that whoever reads it finds no blob there and reports it.
    """

    def __init__(self, repo: Repo, deepest: int = MAX_DEPTH) -> None:
        self._repo, self._deepest = repo, deepest
        self._visits: dict[bytes, int] = {}

    def files(
        self, commit: str, base: str | None = None, folders: Container[str] | None = None
    ) -> Iterator[tuple[str, str]]:
        """The path and id of each regular file that `base` lacks, or has with other content.

        With `folders`, only those are entered; each is named with its closing slash.
        """
        entry = re.compile(rb"(\d+) ([^\0]*)\0(.{%d})" % (len(commit) // 2), re.DOTALL)
        roots = reader(self._repo).ids([f"{oid}^{{tree}}" for oid in (commit, base) if oid])
        if not roots[0]:
            raise GitError(f"the commit {commit[:10]} or its tree is missing; run `git fsck`")
        level = [("", roots[0], roots[1] if base else None)]
        if not self._may_enter(bytes.fromhex(roots[0]), 0):
            return
        for depth in range(1, self._deepest + 2):
            below = []
            for prefix, oid, data, old_data in self._read(level):
                if data is None:
                    yield prefix[:-1] or ".", oid
                    continue
                rows, old = entry.findall(data), set(entry.findall(old_data or b""))
                old_folders = {name: raw.hex() for mode, name, raw in old if mode == b"40000"}
                for mode, name, raw in (row for row in rows if row not in old) if old else rows:
                    path = prefix + os.fsdecode(name[:_MAX_NAME])
                    if mode.startswith(b"100"):
                        yield path, raw.hex()
                    elif mode != b"40000" or (folders is not None and path + "/" not in folders):
                        continue
                    elif self._may_enter(raw, depth):
                        below.append((path + "/", raw.hex(), old_folders.get(name)))
                    else:
                        yield path, raw.hex()
            level = below

    def _may_enter(self, tree: bytes, depth: int) -> bool:
        self._visits[tree] = visits = self._visits.get(tree, 0) + 1
        return visits <= MAX_REPEATS and depth <= self._deepest

    def _read(
        self, level: list[tuple[str, str, str | None]]
    ) -> Iterator[tuple[str, str, bytes | None, bytes | None]]:
        changed = [folder for folder in level if folder[1] != folder[2]]
        ids = [oid for _, *pair in changed for oid in pair if oid]
        trees = reader(self._repo).each(ids, "tree", MAX_TREE_BYTES)
        for prefix, new, old in changed:
            yield prefix, new, next(trees), next(trees) if old else None
