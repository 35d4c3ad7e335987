"""The mark of a build in the background: a file that is locked while it runs, and says how far.

It only spares others a silent wait. The index's own locks keep them safe from the build.
"""

from __future__ import annotations

import fcntl  # POSIX only: this lock passes to a child, and is released when that is killed
import os
import time

from agentgit.system.files import remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agentgit.workspace.workspace import Workspace

MARK = "index.building"
RECORDS, WORDS = 0, 1  # its stages, in order
PATIENCE_S = 600  # another process may be loading millions of records
_HOOK_PATIENCE_S = 5
_PAUSE_S = 0.1


def claim(workspace: Workspace) -> int | None:
    """A new mark, open and locked, for the builder to inherit; None if there is one already."""
    os.makedirs(workspace.shared_file(), exist_ok=True)
    try:
        mark = os.open(workspace.shared_file(MARK), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    except FileExistsError:
        return None
    fcntl.flock(mark, fcntl.LOCK_EX)
    return mark


def report(mark: int, stage: int, done: int = 0, total: int = 1) -> None:
    os.pwrite(mark, f"{os.getpid():12} {stage} {done:20} {total:20}\n".encode(), 0)


def unfinished(workspace: Workspace, stage: int) -> tuple[int, int] | None:
    """How far another process has come, if it is building and has yet to finish `stage`."""
    try:
        with open(workspace.shared_file(MARK), "rb") as mark:
            try:
                fcntl.flock(mark, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                builder, reached, done, total = map(int, mark.read().split() or (0, RECORDS, 0, 1))
                return (done, total) if reached <= stage and builder != os.getpid() else None
        if not workspace.read_only:
            remove(workspace.shared_file(MARK))  # its builder died
    except (OSError, ValueError):
        pass
    return None


def holds_up_hooks(workspace: Workspace) -> bool:
    """Whether a build goes on for longer than a commit or an agent should wait for it."""
    wait_for(workspace, RECORDS, None, _HOOK_PATIENCE_S)
    return unfinished(workspace, RECORDS) is not None


def wait_for(
    workspace: Workspace,
    stage: int,
    progress: Callable[[int, int], None] | None,
    patience: float = PATIENCE_S,
) -> None:
    total, give_up = 0, time.monotonic() + patience
    while (reached := unfinished(workspace, stage)) and time.monotonic() < give_up:
        done, total = reached
        if progress:
            progress(min(done, total - 1), total)
        time.sleep(_PAUSE_S)
    if progress and total:
        progress(total, total)
