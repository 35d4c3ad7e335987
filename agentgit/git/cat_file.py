"""One long-lived `cat-file`, for work that asks many small questions in turn."""

from __future__ import annotations

import os
import select
from _thread import allocate_lock

from agentgit.system.process import GitError, Process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from agentgit.git.repo import Repo

MAX_COMMIT_BYTES = 1 << 24
_MOST_ASKED = 8000  # bytes: any pipe takes this much, so writing never waits for our own reading
_CHUNK = 1 << 16
_NEARBY = 40
_BATCH, _USUAL_BYTES = 200, 1 << 18
# Left to itself, git keeps every page of a pack that it has touched.
_BOUNDED = ("-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=256m")


class Reader(Process):
    """Names must be free of spaces and newlines: object ids, with `^{tree}` or a plain path."""

    def __init__(self, repo: Repo) -> None:
        place = repo.root or repo.cwd
        self._buffer, self._at, self._turn = b"", 0, allocate_lock()
        self._open = set()
        self._commits: set[str] = set()
        argv = ["git", "-C", place, *_BOUNDED, "cat-file", "--batch-command", "--buffer"]
        super().__init__(argv, repo.env)

    def __del__(self) -> None:
        if self._open:
            self._close(*self._open)
            self._reap(0)

    def ids(self, names: Sequence[str]) -> list[str | None]:
        """The object id behind each name, or None."""
        return [found and found[0] for found in self._ask("info", names, "", 0)]

    def commits_among(self, ids: Sequence[str]) -> set[str]:
        """Those of `ids` that are commits here. One that was found is not looked for again."""
        new = [oid for oid in ids if oid not in self._commits]
        found = zip(new, self.ids([f"{oid}^{{commit}}" for oid in new]), strict=True)
        self._commits.update(oid for oid, commit in found if commit == oid)
        return self._commits.intersection(ids)

    def contents(self, names: Sequence[str], kind: str, limit: int) -> list[bytes | None]:
        """Each object's bytes: None if it is missing, not of this `kind`, or over `limit`."""
        return [found and found[1] for found in self._ask("contents", names, kind, limit)]

    def each(self, names: Sequence[str], kind: str, limit: int) -> Iterator[bytes | None]:
        """As `contents`, for any number. Large ones are read singly, so memory is not filled."""
        for first in range(0, len(names), _BATCH):
            batch = names[first : first + _BATCH]
            usual = self.contents(batch, kind, min(limit, _USUAL_BYTES))
            for name, data in zip(batch, usual, strict=True):
                yield self.contents([name], kind, limit)[0] if data is None else data

    def _ask(
        self, verb: str, names: Sequence[str], kind: str, limit: int
    ) -> list[tuple[str, bytes | None] | None]:
        answers: list[tuple[str, bytes | None] | None] = []
        step = _MOST_ASKED // (len(verb) + 2 + max(map(len, names), default=0))
        with self._turn:
            try:
                for first in range(0, len(names), step):
                    asked = [f"{verb} {name}\n" for name in names[first : first + step]]
                    os.write(self._stdin, "".join([*asked, "flush\n"]).encode())
                    answers += [self._answer(kind, limit) for _ in asked]
            except BaseException as error:  # half-read answers would be taken for the next ones
                self.stop()
                if not isinstance(error, (EOFError, BrokenPipeError)):
                    raise
                cause = self.result().complaint
                raise GitError(f"git could not read an object: {cause}; run `git fsck`") from None
        return answers

    def _answer(self, kind: str, limit: int) -> tuple[str, bytes | None] | None:
        while (end := self._buffer.find(b"\n", self._at)) < 0:
            self._buffer, self._at = self._buffer[self._at :] + self._more(), 0
        header, self._at = self._buffer[self._at : end].decode().split(" "), end + 1
        if len(header) != 3:
            return None
        if not kind:
            return header[0], None
        size = int(header[2])
        wanted = header[1] == kind and size <= limit
        parts = [self._buffer[self._at : self._at + size]]
        self._at += size + 1
        while self._at > len(self._buffer):
            self._at -= len(self._buffer)
            self._buffer = self._more()
            if wanted:
                parts.append(self._buffer[: self._at - 1])
        return header[0], b"".join(parts) if wanted else None

    def _more(self) -> bytes:
        poll = select.poll()
        for fd in (self._stdout, self._stderr):
            poll.register(fd, select.POLLIN)
        while True:
            ready = [fd for fd, _ in poll.poll()]
            if self._stderr in ready:
                self._err = (self._err + os.read(self._stderr, _CHUNK))[-_CHUNK:]
            if self._stdout in ready:
                if chunk := os.read(self._stdout, _CHUNK):
                    return chunk
                raise EOFError


def reader(repo: Repo) -> Reader:
    """The repository's reader, which starts when first needed and ends with the `Repo`."""
    running: Reader | None = vars(repo).get("_reader")
    if running is None or not running._open:
        running = vars(repo)["_reader"] = Reader(repo)
    return running


def descends(repo: Repo, newer: str, older: str) -> bool:
    """As `Repo.is_ancestor`, but with no new process when they are a few first parents apart."""
    if newer == older:
        return True
    commits = [newer, older]
    # In a shallow clone a commit may name a parent that git no longer counts, or keeps.
    for _ in range(0 if os.path.exists(os.path.join(repo.common_dir, "shallow")) else _NEARBY):
        found = reader(repo).contents(commits, "commit", _CHUNK)
        commits = [parent for parent in map(_first_parent, found) if parent]
        if older in commits or newer in commits:
            return older in commits
    return repo.is_ancestor(older, newer)


def _first_parent(commit: bytes | None) -> str | None:
    second_line = (commit or b"").partition(b"\n")[2].partition(b"\n")[0]
    return second_line[7:].decode() if second_line.startswith(b"parent ") else None


def close_reader(repo: Repo) -> None:
    """A reader keeps packs open, and so goes on seeing objects that were deleted."""
    vars(repo).pop("_reader", None)
