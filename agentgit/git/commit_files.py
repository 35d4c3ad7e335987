"""Lists the files of many commits with one process."""

from collections.abc import Iterator, Sequence

from agentgit.git.commit_details import unquoted_path
from agentgit.git.history import empty_tree
from agentgit.git.objects import look_up
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, RepoPath


def files_of_each(repo: Repo, commits: Sequence[str]) -> Iterator[dict[RepoPath, BlobId]]:
    """Yields each commit's regular files. What is not a commit here has none."""
    trees = look_up(repo, [f"{commit}^{{tree}}" for commit in commits])
    nothing = empty_tree(repo)
    pairs = "".join(f"{nothing} {tree}\n" for tree in dict.fromkeys(trees) if tree)
    listing = repo.git("diff-tree", "--stdin", "-r", "--no-renames", stdin=pairs.encode()).out
    by_tree: dict[str | None, dict[RepoPath, BlobId]] = {}
    files: dict[RepoPath, BlobId] = {}
    for row in listing.splitlines():
        header, _, path = row.partition(b"\t")
        words = header.decode().split()
        if not path:  # the pair of trees that the next rows are about
            files = by_tree.setdefault(words[-1], {})
        elif words[1].startswith("100"):
            files[unquoted_path(path)] = BlobId(words[3])
    for tree in trees:
        yield by_tree.get(tree, {})


def blob_sizes(repo: Repo, blobs: Sequence[BlobId]) -> dict[BlobId, int]:
    """Returns the size of each blob that this clone has."""
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    rows = repo.git("cat-file", "--batch-check=%(objectsize)", stdin=asked).text.splitlines()
    return {blob: int(row) for blob, row in zip(blobs, rows, strict=True) if row.isdigit()}
