"""Running a job in the background, with no daemon.

A job is a Python module, run in a process of its own that ends when the work does. It holds a
lock on its status file meanwhile, and writes its progress there. The lock dies with the process,
so a job that was killed never looks busy. Deleting the file asks the job to stop.
"""

import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from agentgit.system.locks import try_lock
from agentgit.system.process import spawn_orphan

FOLDER = "jobs"
_STATUS_FILE = 1  # a job inherits its status file as standard output
_POLL_S = 0.1
_LOCK_ATTEMPTS = 5


class JobProgress(NamedTuple):
    """How far a running job has come."""

    stage: int = 0  # a job with several stages counts them from 0
    done: int = 0
    total: int = 1


class Job:
    """A job as other processes see it. At most one runs for each status file."""

    def __init__(self, status_file: str) -> None:
        self._path = status_file

    def start(
        self, module: str, arguments: Sequence[str], env: Mapping[str, str], rest_s: float = 0
    ) -> None:
        """Run `python -m module`, unless the job is running or was active in the last `rest_s`.

        A job only does early what would otherwise be done on demand, so failure is passed over.
        """
        try:
            if rest_s and self._seconds_since_active() < rest_s:
                return
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
                if _lock_for_job(file.fileno()):
                    file.truncate(0)
                    os.utime(self._path)
                    argv = [sys.executable, "-P", "-m", module, *arguments]
                    spawn_orphan(argv, env, stdout=file.fileno())
        except OSError:
            return

    def progress(self) -> JobProgress | None:
        """How far it has come. None if it is not running, or if it is this very process."""
        try:
            with open(self._path, "rb") as file:
                if try_lock(file.fileno(), shared=True):
                    return None
                numbers = [int(word) for word in file.read().split()]
        except (OSError, ValueError):
            return None
        if not numbers:
            return JobProgress()
        return None if numbers[0] == os.getpid() else JobProgress(*numbers[1:])

    def is_running(self) -> bool:
        return self.progress() is not None

    def wait(
        self, stage: int, timeout_s: float, show: Callable[[int, int], None] | None = None
    ) -> bool:
        """Wait until it has finished `stage` or has ended. False if patience ran out first."""
        deadline = time.monotonic() + timeout_s
        total = 0
        while (reached := self.progress()) and reached.stage <= stage:
            if time.monotonic() >= deadline:
                return False
            total = reached.total
            if show:
                show(min(reached.done, total - 1), total)
            time.sleep(_POLL_S)
        if show and total:
            show(total, total)
        return True

    def _seconds_since_active(self) -> float:
        try:
            return abs(time.time() - os.stat(self._path).st_mtime)
        except FileNotFoundError:
            return float("inf")


class ThisJob:
    """The running job, seen from inside. Making one lowers this process's priority."""

    def __init__(self, niceness: int = 10) -> None:
        os.nice(niceness)
        self.report(0)

    def is_wanted(self) -> bool:
        """False once the status file is gone, as after a purge or when the clone is deleted."""
        return os.fstat(_STATUS_FILE).st_nlink > 0

    def report(self, stage: int, done: int = 0, total: int = 1) -> None:
        # Of fixed width, so that each report covers the last one whole.
        os.pwrite(_STATUS_FILE, f"{os.getpid():12} {stage:3} {done:20} {total:20}\n".encode(), 0)


def _lock_for_job(descriptor: int) -> bool:
    """Another process may hold the lock for an instant, only to see whether the job runs."""
    for _ in range(_LOCK_ATTEMPTS):
        if try_lock(descriptor):
            return True
        time.sleep(0.002)
    return False
