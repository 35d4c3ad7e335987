"""What the git that runs a hook was asked to do. Only its arguments tell."""

from __future__ import annotations

import os
from collections.abc import Iterator

from agentgit.system.process import Process, ProcessError

_TAKES_A_VALUE = ("-o", "--push-option", "--repo", "--receive-pack", "--exec")
_MOST_ANCESTORS = 12


def push_is_dry_run() -> bool | None:
    """Whether the push that started this hook is a dry run; None if no push can be found."""
    for program, argv in _callers():
        if program == "git-push":
            return asks_for_dry_run(argv[1:])
        if program == "git" and "push" in argv:
            return asks_for_dry_run(argv[argv.index("push") + 1 :])
    return None


def is_amending() -> bool:
    """A hook sees `--amend -m` as any other message."""
    for program, argv in _callers():
        if program in ("git", "git-commit"):
            return any(len(arg) > 3 and "--amend".startswith(arg) for arg in argv)
    return False


def asks_for_dry_run(push_args: list[str]) -> bool:
    dry = False
    args = iter(push_args)
    for arg in args:
        if arg == "--":
            break
        if arg in _TAKES_A_VALUE:
            next(args, None)
        elif arg.startswith("--"):  # git takes any unambiguous prefix of a long option
            if arg.startswith("--dr") and "--dry-run".startswith(arg):
                dry = True
            elif arg.startswith("--no-dr"):
                dry = False
        elif arg.startswith("-") and "n" in arg.partition("o")[0]:
            dry = True
    return dry


def _callers() -> Iterator[tuple[str, list[str]]]:
    """The name and arguments of each process above this one."""
    pid = os.getppid()
    for _ in range(_MOST_ANCESTORS):
        pid, argv = _describe(pid)
        yield os.path.basename(argv[0]) if argv else "", argv
        if pid < 1:
            return


def _describe(pid: int) -> tuple[int, list[str]]:
    """A process's parent and arguments."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat, open(f"/proc/{pid}/cmdline", "rb") as line:
            parent = int(stat.read().rpartition(b")")[2].split()[1])
            return parent, os.fsdecode(line.read()).split("\0")
    except OSError:  # macOS and the BSDs have no /proc
        return _ask_ps(pid)


def _ask_ps(pid: int) -> tuple[int, list[str]]:
    try:
        asked = Process(["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)], os.environ)
    except ProcessError:  # slim containers have no ps
        return 0, []
    words = asked.finish().text.split()
    return (int(words[0]), words[1:]) if words else (0, [])
