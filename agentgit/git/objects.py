"""Reading objects and listing trees, many at a time."""

import os
from collections.abc import Iterable, Iterator, Sequence

from agentgit.git.command import GitError, GitProcess
from agentgit.git.object_reader import BatchOutput
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, RepoPath, is_hash

FEW_OBJECTS = 200  # so few are not worth a new process
_MAX_PLAIN_NAME = 1000


def read_blobs(repo: Repo, names: Sequence[str], limit: int = 1 << 30) -> Iterator[bytes | None]:
    """The content of each name (an id, or `REV:PATH`): None if missing, no blob, or too large."""
    if not names:
        return
    process = repo.start("cat-file", "--batch", "--buffer")
    chunks = process.stream(_requests(names))
    answers = BatchOutput(lambda: next(chunks))
    try:
        for _ in names:
            yield answers.read_content("blob", limit)
    except StopIteration:
        cause = process.result().complaint
        raise GitError(f"git could not read an object: {cause}; run `git fsck`") from None
    for _ in chunks:  # let git end by itself
        pass


def read_blob(repo: Repo, name: str, limit: int = 1 << 30) -> bytes | None:
    """As `read_blobs`, for one name."""
    if _suits_the_reader(name):
        return repo.reader.contents([name], "blob", limit)[0]
    (content,) = read_blobs(repo, [name], limit)
    return content


def look_up(repo: Repo, names: Sequence[str]) -> list[str | None]:
    """The object id behind each name, or None."""
    if not names:
        return []
    if len(names) <= FEW_OBJECTS and all(map(_suits_the_reader, names)):
        return repo.reader.ids(names)
    done = repo.git("cat-file", "--batch-check=%(objectname)", "--buffer", stdin=_requests(names))
    return [None if " " in row else row for row in done.text.split("\n")]


def fields(process: GitProcess) -> Iterator[bytes]:
    """The NUL-terminated fields of a running git's listing of files."""
    yield from process.rows(b"\0")
    if (done := process.result()).code:
        raise GitError(f"git could not read a tree: {done.complaint}; run `git fsck`")


def list_files(repo: Repo, tree: str, *folders: str) -> Iterator[tuple[RepoPath, BlobId]]:
    """The path and blob id of each regular file in a tree."""
    for row in fields(repo.start("ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders)):
        if row.startswith(b"100"):
            mode_type_and_id, _, path = os.fsdecode(row).partition("\t")
            yield RepoPath(path), BlobId(mode_type_and_id.rpartition(" ")[2])


def missing_objects(repo: Repo, *revisions: str, beyond: str | None = None) -> list[str]:
    """The objects that `revisions` need and this clone lacks. Nothing is fetched to find out.

    What the history of `beyond` holds is not looked at.
    """
    if beyond:
        revisions = (*revisions, f"^{beyond}")
    listing = repo.git("rev-list", "--objects", "--quiet", "--missing=print", *revisions, "--")
    return [row[1:] for row in listing.text.split("\n") if row.startswith("?")]


def _requests(names: Iterable[str]) -> bytes:
    # A name cannot hold a newline in cat-file's input; a lone colon stands in, and is missing.
    return os.fsencode("".join(":\n" if "\n" in name else f"{name}\n" for name in names))


def _suits_the_reader(name: str) -> bool:
    """Whether a name is plain, and always means the same. The reader saves starting a process."""
    is_plain = name.isascii() and name.isprintable() and " " not in name
    return is_plain and len(name) < _MAX_PLAIN_NAME and is_hash(name.partition(":")[0])
