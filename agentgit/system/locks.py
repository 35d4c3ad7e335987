"""Locks between processes, which the system releases when their holder dies."""

import fcntl  # POSIX only: no portable lock is released when its holder is killed
import os
import time

from agentgit.errors import AgentGitError

_POLL_S = 0.005


class BusyError(AgentGitError):
    """A lock stayed taken for longer than the caller would wait."""


class Lock:
    """An exclusive lock on a file, awaited for `timeout_s` seconds.

    The same object may be entered again.
    """

    def __init__(self, path: str, timeout_s: float = 120) -> None:
        self._path = path
        self._patience = timeout_s
        self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._descriptor = self._acquire()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            os.close(self._descriptor)

    def _acquire(self) -> int:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        descriptor = os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o666)
        deadline = time.monotonic() + self._patience
        while not try_lock(descriptor):
            if time.monotonic() > deadline:
                os.close(descriptor)
                raise BusyError(f"another agentgit holds {self._path}; try again shortly")
            time.sleep(_POLL_S)
        return descriptor


def try_lock(descriptor: int, shared: bool = False) -> bool:
    """Lock an open file until it is closed. Returns False at once if another process holds it."""
    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
