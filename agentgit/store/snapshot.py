"""The set of files that a commit on one of our refs stands for: its tree and each sealed tree."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from agentgit.git.ref_history import latest_changes
from agentgit.git.repo import Repo
from agentgit.git.tree_walk import TreeFile, TreeWalk, find_files
from agentgit.model.ids import BlobId, CommitId
from agentgit.store.manifest import MANIFEST, SEAL_AT, Manifest, read_manifest

_BATCH = 20_000
_MAX_DAMAGED_MANIFESTS = 100


class Snapshot:
    """A stream's files as of `commit`, which is None for a ref that does not exist yet."""

    def __init__(self, repo: Repo, commit: CommitId | None) -> None:
        self.repo = repo
        self.commit = commit
        self.manifest = Manifest()
        self.trees: list[CommitId] = []  # the sealed commits, oldest first, and then `commit`
        self.missing: list[CommitId] = []  # sealed commits that a shallow fetch cut off
        self.damaged = False  # its manifest needs writing again
        if commit is None:
            return
        manifest = read_manifest(repo, commit)
        self.damaged = manifest is None
        self.manifest = manifest or _last_sound_manifest(repo, commit)
        sealed = self.manifest.sealed
        present = repo.reader.commits_among(sealed)
        self.trees = [*(oid for oid in sealed if oid in present), commit]
        self.missing = [oid for oid in sealed if oid not in present]

    @property
    def epoch(self) -> int:
        """How many purges have rewritten its history."""
        return self.manifest.epoch

    def size(self) -> int:
        """Roughly how many records it holds, for showing progress."""
        return SEAL_AT * len(self.trees[:-1]) + self.manifest.count

    def sealed_outside_history(self, checked: "Snapshot | None" = None) -> list[CommitId]:
        """Sealed commits that are not its ancestors. Nothing keeps those, so they do not count.

        A step from one tree to the next that `checked` has too is not walked again.
        """
        if self.commit is None:
            return []
        known_steps = set()
        if checked and checked.commit and len(checked.trees) > 1:
            known_steps = set(pairwise(checked.trees))
            if self.repo.descends(self.commit, checked.commit):
                known_steps.add((checked.trees[-2], self.commit))
        outside = list(self.missing)
        newer = self.commit
        for sealed in reversed(self.trees[:-1]):
            if (sealed, newer) in known_steps or self.repo.is_ancestor(sealed, newer):
                newer = sealed
            else:
                outside.append(sealed)
        return outside

    def drop_sealed_outside_history(self, checked: "Snapshot") -> None:
        """Stop counting those commits, so that their records are published again."""
        if outside := self.sealed_outside_history(checked):
            self.trees = [tree for tree in self.trees if tree not in outside]
            self.manifest = self.manifest.replace(sealed=self.trees[:-1])
            self.missing = []
            self.damaged = True

    def files(self) -> Iterator[TreeFile]:
        """The path and blob id of every file."""
        return self.changed_since(Snapshot(self.repo, None))

    def blobs_at(self, paths: Iterable[str]) -> dict[str, BlobId]:
        """The blob at each of `paths` that this snapshot has. The oldest tree wins."""
        return dict(reversed(find_files(self.repo, self.trees, set(paths))))

    def changed_since(self, other: "Snapshot") -> Iterator[TreeFile]:
        """Every file that `other` lacks, by tree diffs. Some that it has may come too."""
        our_trees = set(self.trees)
        their_trees = set(other.trees)
        # A tree that grew, or was sealed, is nearest to the first that the other has alone.
        base = next((tree for tree in other.trees if tree not in our_trees), other.commit)
        walk = TreeWalk(self.repo)
        for tree in self.trees:
            if tree not in their_trees:
                yield from (file for file in walk.files(tree, base) if file[0] != MANIFEST)

    def batches_beyond(self, other: "Snapshot") -> Iterator[list[TreeFile]]:
        """The files that `other` lacks or has with other content, some thousands at a time."""
        candidates = self.changed_since(other)
        while batch := list(islice(candidates, _BATCH)):
            if len(other.trees) > 1:  # the diff saw only one of its trees
                theirs = set(find_files(other.repo, other.trees, {path for path, _ in batch}))
                batch = [file for file in batch if file not in theirs]
            yield batch

    def beyond(self, other: "Snapshot") -> list[TreeFile]:
        """Exactly the files that `other` lacks, or has with other content."""
        return list(dict.fromkeys(file for batch in self.batches_beyond(other) for file in batch))


def _last_sound_manifest(repo: Repo, commit: CommitId) -> Manifest:
    """The manifest that stands in for a damaged one, so that no sealed records are hidden."""
    for older in latest_changes(repo, commit, MANIFEST, _MAX_DAMAGED_MANIFESTS):
        if manifest := read_manifest(repo, older):
            return manifest
    return Manifest()
