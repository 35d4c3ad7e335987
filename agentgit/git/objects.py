"""Reading objects and comparing trees, many at a time."""

from __future__ import annotations

import os

from agentgit.git.cat_file import reader
from agentgit.system.process import GitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from agentgit.git.repo import Repo
    from agentgit.system.process import Process

_FEW = 200


def _requests(names: Iterable[str]) -> bytes:
    # A name cannot hold a newline in cat-file's input; a lone colon stands in, and is missing.
    return os.fsencode("".join(":\n" if "\n" in name else f"{name}\n" for name in names))


def _suits_the_reader(name: str) -> bool:
    """Whether it is plain, and always means the same. The reader saves starting a process."""
    is_plain = name.isascii() and name.isprintable() and " " not in name and len(name) < 1000
    start = name.partition(":")[0]
    return is_plain and len(start) in (40, 64) and not start.strip("0123456789abcdef")


def read_blobs(repo: Repo, names: Sequence[str], limit: int = 1 << 30) -> Iterator[bytes | None]:
    """The content of each name (an id, or `REV:PATH`): None if missing, no blob, or too large."""
    if not names:
        return
    process = repo.start("cat-file", "--batch", "--buffer")
    chunks = process.stream(_requests(names))
    buffer, at = b"", 0
    try:
        for _ in names:
            while (end := buffer.find(b"\n", at)) < 0:
                buffer, at = buffer[at:] + next(chunks), 0
            header, at = buffer[at:end].rsplit(b" ", 2), end + 1
            if not header[-1].isdigit():
                yield None
                continue
            size = int(header[-1])
            wanted = header[1] == b"blob" and size <= limit
            if at + size < len(buffer):
                yield buffer[at : at + size] if wanted else None
                at += size + 1
                continue
            parts, short = [buffer[at:]], at + size + 1 - len(buffer)
            while short > 0:
                buffer = next(chunks)
                short -= len(buffer)
                if wanted:
                    parts.append(buffer)
            at = len(buffer) + short
            yield b"".join(parts)[:size] if wanted else None
    except StopIteration:
        cause = process.result().complaint
        raise GitError(f"git could not read an object: {cause}; run `git fsck`") from None
    for _ in chunks:
        pass


def read_blob(repo: Repo, name: str, limit: int = 1 << 30) -> bytes | None:
    if _suits_the_reader(name):
        return reader(repo).contents([name], "blob", limit)[0]
    (content,) = read_blobs(repo, [name], limit)
    return content


def look_up(repo: Repo, names: Sequence[str]) -> list[str | None]:
    """The object id behind each name, or None."""
    if len(names) <= _FEW and all(map(_suits_the_reader, names)):
        return reader(repo).ids(names) if names else []
    done = repo.git("cat-file", "--batch-check=%(objectname)", "--buffer", stdin=_requests(names))
    return [None if " " in row else row for row in done.text.split("\n")]


def fields(process: Process) -> Iterator[bytes]:
    """The NUL-terminated fields of a running git's output."""
    rest = b""
    for chunk in process.stream():
        *whole, rest = (rest + chunk).split(b"\0")
        yield from whole
    if (done := process.result()).code:
        raise GitError(f"git could not read a tree: {done.complaint}; run `git fsck`")


def list_files(repo: Repo, tree: str, *folders: str) -> Iterator[tuple[str, str]]:
    """The path and blob id of each regular file in a tree."""
    for row in fields(repo.start("ls-tree", "-r", "-z", "--full-tree", tree, "--", *folders)):
        if row.startswith(b"100"):
            about, _, path = os.fsdecode(row).partition("\t")
            yield path, about[12:]


def missing_objects(repo: Repo, *revisions: str) -> list[str]:
    """The objects that `revisions` need and this clone lacks. Nothing is fetched to find out."""
    walk = ("rev-list", "--objects", "--quiet", "--missing=print", *revisions, "--")
    return [row[1:] for row in repo.git(*walk).text.split("\n") if row.startswith("?")]
