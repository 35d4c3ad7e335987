"""The background job that writes the records of agents' commits, once they have rested a while."""

import os
import sys
import time
from collections.abc import Callable

from agentgit.system.background import ThisJob

# What follows a commit at once, such as deleting the clone or `git gc`, meets no writer.
_REST_S = 2


def record_while_wanted(common_dir: str, is_wanted: Callable[[], bool]) -> bool:
    """Records the notes that wait. Returns whether more have come, and it may go on."""
    # Imported late: the job starts during a commit, and must not compete with it.
    from agentgit.authorship import commit_notes, record_notes

    # Imported late: as above.
    from agentgit.git.packing import is_collecting_garbage

    # Imported late: as above.
    from agentgit.guard.stored_kinds import kinds_to_check

    # Imported late: as above.
    from agentgit.workspace.workspace import Workspace

    workspace = Workspace(common_dir)
    for path in commit_notes.waiting_files(workspace, commit_notes.NOTE):
        # `git gc --prune=now` deletes new objects that no ref has reached yet.
        if not is_wanted() or is_collecting_garbage(workspace.repo):
            return False
        with record_notes.notes_lock(workspace):
            if os.path.exists(path):  # or a question got there first
                record_notes.record_note(workspace, path)
                record_notes.leave_warnings(workspace, path)
    if is_wanted():
        kinds_to_check(workspace)  # so that the next commit need not index these records
    return bool(commit_notes.waiting_files(workspace, commit_notes.NOTE))


def _run(common_dir: str) -> None:
    job = ThisJob()
    os.chdir("/")  # the worktree may be removed meanwhile
    time.sleep(_REST_S)
    while job.is_wanted() and record_while_wanted(common_dir, job.is_wanted):
        time.sleep(_REST_S)


if __name__ == "__main__":
    _run(sys.argv[1])
