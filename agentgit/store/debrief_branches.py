"""The branch that each debrief was written on, so that a hold on the branch covers it.

A debrief has no field for its branch, so a private file has a line for each: its id and branch.
"""

import os
from collections.abc import Collection, Iterable

from agentgit.model.ids import RecordId
from agentgit.workspace.workspace import Workspace

_FILE = "debrief-branches"


def note_current_branch(workspace: Workspace, debriefs: Iterable[RecordId]) -> None:
    if branch := workspace.repo.head().branch:
        # Each starts with a newline too, in case an earlier write was cut off.
        lines = "".join(f"\n{debrief} {branch}\n" for debrief in debriefs)
        with open(workspace.shared_file(_FILE), "ab") as file:
            file.write(os.fsencode(lines))


def debriefs_written_on(workspace: Workspace, branches: Collection[str]) -> set[RecordId]:
    path = workspace.shared_file(_FILE)
    if not branches or not os.path.exists(path):
        return set()
    with open(path, "rb") as file:
        rows = [os.fsdecode(row).rstrip("\n").partition(" ") for row in file]
    return {RecordId(debrief) for debrief, _, branch in rows if branch in branches}
