"""One long-lived `git cat-file`, for work that asks many small questions in turn."""

from _thread import allocate_lock
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from agentgit.git.command import GitError, GitProcess
from agentgit.model.ids import CommitId

MAX_COMMIT_BYTES = 1 << 24
_MAX_REQUEST_BYTES = 8000  # any pipe takes this much, so writing never waits for our own reading
_BATCH = 200
_USUAL_BYTES = 1 << 18
# Left to itself, git keeps every page of a pack that it has touched.
_BOUNDED_MEMORY = ("-c", "core.packedGitWindowSize=16m", "-c", "core.packedGitLimit=256m")

_Answer = TypeVar("_Answer")


class BatchOutput:
    """Parses the answers of `git cat-file --batch`, calling `receive` when it needs more bytes."""

    def __init__(self, receive: Callable[[], bytes]) -> None:
        self._receive = receive
        self._buffer = b""
        self._position = 0  # of the first byte not yet used

    def read_id(self) -> str | None:
        """The next answer's object id; None if git has no such object."""
        header = self._read_header()
        return header[0].decode() if header else None

    def read_content(self, kind: str, limit: int) -> bytes | None:
        """The next answer's content; None if it is missing, not of this `kind`, or over `limit`."""
        header = self._read_header()
        if header is None:
            return None
        _, actual_kind, size_text = header
        size = int(size_text)
        is_wanted = actual_kind.decode() == kind and size <= limit
        parts = [self._buffer[self._position : self._position + size]]
        self._position += size + 1  # a newline follows the content
        while self._position > len(self._buffer):
            self._position -= len(self._buffer)
            self._buffer = self._receive()
            if is_wanted:
                parts.append(self._buffer[: self._position - 1])
        return b"".join(parts) if is_wanted else None

    def _read_header(self) -> list[bytes] | None:
        """The next answer's id, type and size; None if it is `NAME missing` or the like."""
        while (end := self._buffer.find(b"\n", self._position)) < 0:
            self._buffer = self._buffer[self._position :] + self._receive()
            self._position = 0
        header = self._buffer[self._position : end].rsplit(b" ", 2)
        self._position = end + 1
        return header if header[-1].isdigit() else None


class ObjectReader:
    """Reads objects by name. Get one from `Repo.reader`.

    Names must be free of spaces and newlines: object ids, with `^{tree}` or a plain path.
    """

    def __init__(self, folder: str, env: Mapping[str, str]) -> None:
        self._thread_lock = allocate_lock()
        self._known_commits: set[str] = set()
        argv = ["git", "-C", folder, *_BOUNDED_MEMORY, "cat-file", "--batch-command", "--buffer"]
        self._process = GitProcess(argv, env)
        self._output = BatchOutput(self._process.receive)

    def __del__(self) -> None:
        if hasattr(self, "_process") and self.is_running:
            self._process.hang_up()

    @property
    def is_running(self) -> bool:
        return self._process.is_connected

    def ids(self, names: Sequence[str]) -> list[str | None]:
        """The object id behind each name, or None."""
        return self._ask("info", names, self._output.read_id)

    def commits_among(self, ids: Sequence[str]) -> set[CommitId]:
        """Those of `ids` that are commits here. One that was found is not looked for again."""
        unknown = [oid for oid in ids if oid not in self._known_commits]
        peeled = self.ids([f"{oid}^{{commit}}" for oid in unknown])
        for oid, commit in zip(unknown, peeled, strict=True):
            if commit == oid:
                self._known_commits.add(oid)
        return {CommitId(oid) for oid in ids if oid in self._known_commits}

    def contents(self, names: Sequence[str], kind: str, limit: int) -> list[bytes | None]:
        """Each object's bytes: None if it is missing, not of this `kind`, or over `limit`."""
        return self._ask("contents", names, lambda: self._output.read_content(kind, limit))

    def each(self, names: Sequence[str], kind: str, limit: int) -> Iterator[bytes | None]:
        """As `contents`, for any number. Large ones are read singly, so memory is not filled."""
        for first in range(0, len(names), _BATCH):
            batch = names[first : first + _BATCH]
            usual = self.contents(batch, kind, min(limit, _USUAL_BYTES))
            for name, data in zip(batch, usual, strict=True):
                yield self.contents([name], kind, limit)[0] if data is None else data

    def raw_commit(self, commit: CommitId) -> bytes | None:
        """A commit's header and message as stored; None if it is missing or too large."""
        return self.contents([commit], "commit", MAX_COMMIT_BYTES)[0]

    def _ask(
        self, verb: str, names: Sequence[str], read_answer: Callable[[], _Answer]
    ) -> list[_Answer]:
        answers = []
        longest_line = len(verb) + 2 + max(map(len, names), default=0)
        step = _MAX_REQUEST_BYTES // longest_line
        with self._thread_lock:
            try:
                for first in range(0, len(names), step):
                    lines = [f"{verb} {name}\n" for name in names[first : first + step]]
                    self._process.send("".join([*lines, "flush\n"]).encode())
                    answers += [read_answer() for _ in lines]
            except BaseException as error:
                self._process.stop()  # half-read answers would be taken for the next ones
                if not isinstance(error, (EOFError, BrokenPipeError)):
                    raise
                cause = self._process.result().complaint
                raise GitError(f"git could not read an object: {cause}; run `git fsck`") from None
        return answers
