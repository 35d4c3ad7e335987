"""The command lines of the processes above this one."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from agentgit.system.process import Process, ProcessError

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
        return _ask_ps(pid)


def _ask_ps(pid: int) -> ProcessInfo:
    try:
        ps = Process(["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)], os.environ)
    except ProcessError:  # slim containers have no ps
        return ProcessInfo(0, [])
    parent, *argv = ps.finish().text.split() or ["0"]
    return ProcessInfo(int(parent), argv)
