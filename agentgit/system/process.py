"""Child processes.

`subprocess` costs a fifth of a journal write just to import, so this uses `posix_spawn`.
"""

from __future__ import annotations

import os
import select
import time

from agentgit.errors import AgentGitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

_CHUNK = 1 << 16
_SIGKILL, _SIGPIPE, _SIGTERM = 9, 13, 15  # the same on every POSIX system; `signal` is slow to load


class GitError(AgentGitError):
    """Git failed, or ran out of time."""


class Done:
    """What a finished process left."""

    def __init__(self, code: int, out: bytes, err: bytes) -> None:
        self.code, self.out, self.err = code, out, err

    @property
    def text(self) -> str:
        return os.fsdecode(self.out).rstrip("\n")

    @property
    def complaint(self) -> str:
        """The line of stderr that best says what went wrong."""
        lines = [line.strip() for line in self.err.decode(errors="replace").splitlines()]
        lines = [line for line in lines if line and not line.startswith("hint:")]
        grave = [line for line in lines if line.startswith(("fatal: ", "error: "))]
        if grave:
            return grave[0].partition(": ")[2].rstrip(".")
        return lines[0] if lines else f"exit status {self.code}"

    def checked(self, command: str) -> Done:
        """Itself, unless `git COMMAND` failed."""
        if self.code:
            raise GitError(f"git {command} failed: {self.complaint}; mend that and try again")
        return self


def spawn(argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int], detach: bool) -> int:
    """Start a program on three descriptors, and return its pid. The caller waits for it."""
    actions = [(os.POSIX_SPAWN_DUP2, stream, n) for n, stream in enumerate(streams)]
    try:
        return os.posix_spawnp(
            argv[0], list(argv), env, file_actions=actions, setsid=detach, setsigdef=(_SIGPIPE,)
        )
    except NotImplementedError:  # a Python built for old C libraries, as conda's is, lacks setsid
        import subprocess

        stdin, stdout, stderr = streams
        child = subprocess.Popen(
            argv, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=detach
        )
        child.returncode = 0  # or subprocess would reap it first
        return child.pid


def spawn_orphan(argv: Sequence[str], env: Mapping[str, str], stdout: int | None = None) -> None:
    """Start a program in the background. It is nobody's child, and holds nobody's pipe."""
    with open(os.devnull, "r+b") as nothing:
        null = nothing.fileno()
        streams = [null, null if stdout is None else stdout, null]
        os.waitpid(spawn(["sh", "-c", '"$@" &', "sh", *argv], env, streams, detach=True), 0)


class Process:
    """A running child with all three streams piped.

    A detached child has its own session: it cannot prompt on the terminal, and a signal sent to
    our process group does not stop it halfway through a write.
    """

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], detach: bool = False) -> None:
        stdin, self._stdin = os.pipe()
        self._stdout, stdout = os.pipe()
        self._stderr, stderr = os.pipe()
        self._open = {self._stdin, self._stdout, self._stderr}
        self._detached = detach
        self._code: int | None = None
        self._err = b""
        ends = (stdin, stdout, stderr)
        try:
            self._pid = spawn(argv, env, ends, detach)
        except FileNotFoundError:
            self._close(*self._open)
            raise GitError(f"{argv[0]} is not on PATH; install it") from None
        finally:
            for end in ends:
                os.close(end)

    def finish(self, stdin: bytes = b"", timeout: float | None = None) -> Done:
        return self.result(b"".join(self.stream(stdin, timeout)))

    def result(self, out: bytes = b"") -> Done:
        """The outcome, once `stream` has been read to its end."""
        assert self._code is not None
        return Done(self._code, out, self._err)

    def stream(self, stdin: bytes = b"", timeout: float | None = None) -> Iterator[bytes]:
        """Feed the child and yield its output as it comes. Leaving early stops the child."""
        deadline = None if timeout is None else time.monotonic() + timeout
        unsent = memoryview(stdin)
        os.set_blocking(self._stdin, False)
        try:
            while self._open:
                if not unsent:
                    self._close(self._stdin)
                if deadline is not None and time.monotonic() > deadline:
                    raise GitError(f"no answer within {timeout:.0f} s")
                ready = self._ready()
                # A daemon that the child started (ssh's ControlMaster) may keep a pipe open.
                if not ready and self._reap(os.WNOHANG) and not self._ready():
                    break
                for fd in ready:
                    if fd == self._stdin:
                        try:
                            unsent = unsent[os.write(fd, unsent[:_CHUNK]) :]
                        except BrokenPipeError:
                            unsent = unsent[:0]
                    elif not (chunk := os.read(fd, _CHUNK)):
                        self._close(fd)
                    elif fd == self._stdout:
                        yield chunk
                    elif len(self._err) < _CHUNK:
                        self._err += chunk
            self._reap(0)
        finally:
            self.stop()

    def stop(self) -> None:
        """End the child if it still runs. SIGTERM comes first, so that git drops its locks."""
        self._close(*self._open)
        for number in (_SIGTERM, _SIGKILL):
            if self._reap(os.WNOHANG):
                return
            os.kill(-self._pid if self._detached else self._pid, number)
            for _ in range(500):
                if self._reap(os.WNOHANG):
                    return
                time.sleep(0.001)

    def _ready(self) -> list[int]:
        poll = select.poll()
        for fd in self._open:
            poll.register(fd, select.POLLOUT if fd == self._stdin else select.POLLIN)
        return [fd for fd, _ in poll.poll(50)]

    def _reap(self, flags: int) -> bool:
        if self._code is None:
            pid, status = os.waitpid(self._pid, flags)
            if pid:
                self._code = os.waitstatus_to_exitcode(status)
        return self._code is not None

    def _close(self, *fds: int) -> None:
        for fd in self._open.intersection(fds):
            self._open.remove(fd)
            os.close(fd)
