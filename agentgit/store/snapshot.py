"""The set of files that a commit on one of our refs stands for: its tree and each sealed tree."""

from __future__ import annotations

from itertools import islice, pairwise

from agentgit.git.cat_file import descends, reader
from agentgit.git.tree_walk import Walk
from agentgit.store.manifest import (
    MANIFEST,
    MAX_MANIFEST_BYTES,
    SEAL_AT,
    encode_manifest,
    new_manifest,
    parse_manifest,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator

    from agentgit.git.repo import Repo
    from agentgit.model.record import Json

__all__ = ["MANIFEST", "SEAL_AT", "Snapshot", "encode_manifest", "new_manifest"]

_BATCH = 20_000
_MOST_DAMAGED_COMMITS = 100


class Snapshot:
    """`commit` is None for a ref that does not exist yet."""

    def __init__(self, repo: Repo, commit: str | None) -> None:
        self.repo, self.commit = repo, commit
        self.manifest = new_manifest()
        self.trees: list[str] = []  # as commit ids, oldest first
        self.missing: list[str] = []  # sealed commits that a shallow fetch cut off
        self.damaged = False  # its manifest needs writing again
        if commit is None:
            return
        manifest = read_manifest(repo, commit)
        self.damaged = manifest is None
        self.manifest = manifest or _last_sound_manifest(repo, commit)
        sealed = self.manifest["sealed"]
        here = reader(repo).commits_among(sealed)
        self.trees = [*(oid for oid in sealed if oid in here), commit]
        self.missing = [oid for oid in sealed if oid not in here]

    @property
    def epoch(self) -> int:
        return int(self.manifest["epoch"])

    def size(self) -> int:
        """Roughly how many records it holds, for showing progress."""
        return SEAL_AT * len(self.trees[:-1]) + int(self.manifest.get("count", 0))

    def strays(self, checked: Snapshot) -> list[str]:
        """Sealed commits that are not in its history. Nothing keeps those, so they do not count.

        A step from one tree to the next that `checked` has too is not walked again.
        """
        known, strays = set(pairwise(checked.trees)), list(self.missing)
        above = self.commit or ""
        if checked.commit and len(checked.trees) > 1 and descends(self.repo, above, checked.commit):
            known.add((checked.trees[-2], above))
        for tree in reversed(self.trees[:-1]):
            if (tree, above) in known or self.repo.is_ancestor(tree, above):
                above = tree
            else:
                strays.append(tree)
        return strays

    def disown(self, strays: Collection[str]) -> None:
        if strays:
            self.trees = [tree for tree in self.trees if tree not in strays]
            self.manifest["sealed"], self.missing, self.damaged = self.trees[:-1], [], True

    def files(self) -> Iterator[tuple[str, str]]:
        """The path and blob id of every file."""
        return self.changed_since(Snapshot(self.repo, None))

    def blobs_at(self, paths: Iterable[str]) -> dict[str, str]:
        """The blob at each of `paths` that this snapshot has. The oldest tree wins."""
        return dict(reversed(self._at(set(paths))))

    def changed_since(self, other: Snapshot) -> Iterator[tuple[str, str]]:
        """Every file that `other` lacks, by tree diffs. Some that it has may come too."""
        ours, shared = set(self.trees), set(other.trees)
        # A tree that grew, or was sealed, is nearest to the first that the other has alone.
        base = next((tree for tree in other.trees if tree not in ours), other.commit)
        walk = Walk(self.repo)
        for tree in self.trees:
            if tree not in shared:
                yield from (file for file in walk.files(tree, base) if file[0] != MANIFEST)

    def batches_beyond(self, other: Snapshot) -> Iterator[list[tuple[str, str]]]:
        """The files that `other` lacks or has with other content, some thousands at a time."""
        files = self.changed_since(other)
        while batch := list(islice(files, _BATCH)):
            there = set(other._at({path for path, _ in batch})) if len(other.trees) > 1 else ()
            yield [file for file in batch if file not in there]

    def beyond(self, other: Snapshot) -> list[tuple[str, str]]:
        """Exactly the files that `other` lacks, or has with other content."""
        return list(dict.fromkeys(file for batch in self.batches_beyond(other) for file in batch))

    def _at(self, paths: set[str]) -> list[tuple[str, str]]:
        folders: set[str] = set()
        for path in paths:
            while (path := path.rpartition("/")[0]) and path + "/" not in folders:
                folders.add(path + "/")
        walk = Walk(self.repo)
        files = (file for tree in self.trees if paths for file in walk.files(tree, None, folders))
        return [file for file in files if file[0] in paths]


def read_manifest(repo: Repo, commit: str) -> Json | None:
    (data,) = reader(repo).contents([f"{commit}:{MANIFEST}"], "blob", MAX_MANIFEST_BYTES)
    return parse_manifest(data, len(commit))


def _last_sound_manifest(repo: Repo, commit: str) -> Json:
    """So that a damaged one hides no sealed records."""
    history = repo.git("rev-list", f"-{_MOST_DAMAGED_COMMITS}", commit, "--", MANIFEST).text
    sound = (read_manifest(repo, older) for older in history.split())
    return next(filter(None, sound), new_manifest())
