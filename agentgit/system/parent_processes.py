"""The command lines of the processes above this one."""

import os
from collections.abc import Iterator
from typing import NamedTuple

_MAX_ANCESTORS = 12


class ProcessInfo(NamedTuple):
    """What the system says of a process. One that it does not know has no arguments."""

    parent: int
    argv: list[str]

    @property
    def program(self) -> str:
        return os.path.basename(self.argv[0]) if self.argv else ""


def parent_processes() -> Iterator[ProcessInfo]:
    """This process's parent, then that one's parent, and so on."""
    pid = os.getppid()
    for _ in range(_MAX_ANCESTORS):
        process = _describe(pid)
        yield process
        pid = process.parent
        if pid < 1:
            return


def _describe(pid: int) -> ProcessInfo:
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as line:
            after_name = stat.read().rpartition(b")")[2].split()
            return ProcessInfo(int(after_name[1]), os.fsdecode(line.read()).split("\0"))
    except OSError:  # macOS and the BSDs have no /proc
        return _ask_psutil(pid)


def _ask_psutil(pid: int) -> ProcessInfo:
    """`ps` will not do: it joins the arguments with spaces, which they may hold themselves."""
    try:
        # Imported late: it is slow to load, and is installed only where there is no /proc.
        import psutil
    except ImportError:
        return ProcessInfo(0, [])
    try:
        process = psutil.Process(pid)
        return ProcessInfo(process.ppid(), process.cmdline())
    except (psutil.Error, OSError):
        return ProcessInfo(0, [])
