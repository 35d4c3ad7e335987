"""Child processes, started with `posix_spawn` because `subprocess` is slow to import."""

import os
import select
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from agentgit.errors import AgentGitError

_CHUNK = 1 << 16
_POLL_MS = 50
_GRACE_MS = 500  # for a child to end after each signal
# These numbers are the same on every POSIX system, and `signal` is slow to import.
_SIGKILL = 9
_SIGPIPE = 13
_SIGTERM = 15


class ProcessError(AgentGitError):
    """A program could not be started, or ran out of time."""


class Done:
    """The exit code and output of a finished process."""

    def __init__(self, code: int, out: bytes, err: bytes) -> None:
        self.code = code
        self.out = out
        self.err = err

    @property
    def text(self) -> str:
        """Standard output as text, without its closing newlines."""
        return os.fsdecode(self.out).rstrip("\n")


def spawn(argv: Sequence[str], env: Mapping[str, str], streams: Sequence[int], detach: bool) -> int:
    """Start a program on three descriptors, and return its pid. The caller waits for it."""
    actions = [(os.POSIX_SPAWN_DUP2, stream, n) for n, stream in enumerate(streams)]
    try:
        return os.posix_spawnp(
            argv[0], list(argv), env, file_actions=actions, setsid=detach, setsigdef=(_SIGPIPE,)
        )
    except NotImplementedError:
        # Imported late: only a Python built for old C libraries, as conda's is, lacks setsid.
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

    Give it all its input at once with `finish` or `stream`, or take turns with `send` and
    `receive`. A detached child has its own session: it cannot prompt on the terminal, and a signal
    sent to our process group does not stop it halfway through a write.
    """

    error_type = ProcessError  # what it raises when the program is missing or out of time

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], detach: bool = False) -> None:
        child_stdin, self._stdin = os.pipe()
        self._stdout, child_stdout = os.pipe()
        self._stderr, child_stderr = os.pipe()
        self._open = {self._stdin, self._stdout, self._stderr}
        self._detached = detach
        self._code: int | None = None
        self._err = b""
        child_ends = (child_stdin, child_stdout, child_stderr)
        try:
            self._pid = spawn(argv, env, child_ends, detach)
        except FileNotFoundError:
            self._close(*self._open)
            raise self.error_type(f"{argv[0]} is not on PATH; install it") from None
        finally:
            for end in child_ends:
                os.close(end)

    def finish(self, stdin: bytes = b"", timeout: float | None = None) -> Done:
        """Feed the child, and wait for all its output."""
        return self.result(b"".join(self.stream(stdin, timeout)))

    def result(self, out: bytes = b"") -> Done:
        """The outcome, once `stream` has been read to its end or the child has been stopped."""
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
                    raise self.error_type(f"no answer within {timeout:.0f} s")
                ready = self._ready_pipes()
                # A daemon that the child started (ssh's ControlMaster) may keep a pipe open.
                if not ready and self._has_ended() and not self._ready_pipes():
                    break
                for pipe in ready:
                    if pipe == self._stdin:
                        unsent = self._send_some(unsent)
                    elif not (chunk := os.read(pipe, _CHUNK)):
                        self._close(pipe)
                    elif pipe == self._stdout:
                        yield chunk
                    elif len(self._err) < _CHUNK:
                        self._err += chunk
            self._has_ended(wait=True)
        finally:
            self.stop()

    @property
    def is_connected(self) -> bool:
        """False once it has finished or was stopped."""
        return bool(self._open)

    def send(self, request: bytes) -> None:
        """Write to the child. Keep a request to what a pipe holds, or both sides may wait."""
        os.write(self._stdin, request)

    def receive(self) -> bytes:
        """Wait for more of the child's output. Raises EOFError if there will be none."""
        poll = select.poll()
        poll.register(self._stdout, select.POLLIN)
        poll.register(self._stderr, select.POLLIN)
        while True:
            ready = [pipe for pipe, _ in poll.poll()]
            if self._stderr in ready:
                self._err = (self._err + os.read(self._stderr, _CHUNK))[-_CHUNK:]
            if self._stdout in ready:
                if chunk := os.read(self._stdout, _CHUNK):
                    return chunk
                raise EOFError

    def hang_up(self) -> None:
        """Close the pipes, and wait for the child to end by itself."""
        self._close(*self._open)
        self._has_ended(wait=True)

    def stop(self) -> None:
        """End the child if it still runs. SIGTERM comes first, so that it can drop its locks."""
        self._close(*self._open)
        for signal_number in (_SIGTERM, _SIGKILL):
            if self._has_ended():
                return
            with suppress(ProcessLookupError, PermissionError):  # macOS, if it has just exited
                os.kill(-self._pid if self._detached else self._pid, signal_number)
            for _ in range(_GRACE_MS):
                if self._has_ended():
                    return
                time.sleep(0.001)

    def _send_some(self, unsent: memoryview) -> memoryview:
        """Write as much as the pipe takes, and return the rest."""
        try:
            written = os.write(self._stdin, unsent[:_CHUNK])
        except BrokenPipeError:
            written = len(unsent)
        return unsent[written:]

    def _ready_pipes(self) -> list[int]:
        poll = select.poll()
        for pipe in self._open:
            poll.register(pipe, select.POLLOUT if pipe == self._stdin else select.POLLIN)
        return [pipe for pipe, _ in poll.poll(_POLL_MS)]

    def _has_ended(self, wait: bool = False) -> bool:
        if self._code is None:
            pid, status = os.waitpid(self._pid, 0 if wait else os.WNOHANG)
            if pid:
                self._code = os.waitstatus_to_exitcode(status)
        return self._code is not None

    def _close(self, *pipes: int) -> None:
        for pipe in self._open.intersection(pipes):
            self._open.remove(pipe)
            os.close(pipe)
