"""A running git command, its result, and its failure."""

from collections.abc import Iterator

from agentgit.system.process import Done, Process, ProcessError

# Options for a command that writes: git does not fsync loose objects or refs unless asked.
# On macOS its usual method only hands the data to the drive's cache.
DURABLE = ("-c", "core.fsync=objects,reference", "-c", "core.fsyncMethod=fsync")


class GitError(ProcessError):
    """Git failed, or ran out of time."""


class GitResult(Done):
    """What a finished git command left."""

    @property
    def complaint(self) -> str:
        """The line of stderr that best says what went wrong."""
        lines = [line.strip() for line in self.err.decode(errors="replace").splitlines()]
        for line in lines:
            if line.startswith(("fatal: ", "error: ")):
                return line.partition(": ")[2].rstrip(".")
        for line in lines:
            if line and not line.startswith("hint:"):
                return line
        return f"exit status {self.code}"

    def checked(self, command: str) -> "GitResult":
        """Return this result, or raise if `git COMMAND` failed."""
        if self.code:
            raise GitError(f"git {command} failed: {self.complaint}; mend that and try again")
        return self


class GitProcess(Process):
    """A running git command. Get one from `Repo.start`."""

    error_type = GitError

    def finish(self, stdin: bytes = b"", timeout: float | None = None) -> GitResult:
        return self.result(b"".join(self.stream(stdin, timeout)))

    def result(self, out: bytes = b"") -> GitResult:
        done = super().result(out)
        return GitResult(done.code, done.out, done.err)

    def rows(self, terminator: bytes) -> Iterator[bytes]:
        """Yield its output as it comes, split at each `terminator`."""
        unfinished = b""
        for chunk in self.stream():
            *whole, unfinished = (unfinished + chunk).split(terminator)
            yield from whole
