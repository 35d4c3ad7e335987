"""The branch that each debrief was written on, so that a hold on the branch covers it.

A debrief has no field for its branch, so a private file has a line for each: its id and branch.
So has each entry whose branch was masked.
"""

import os
from collections.abc import Iterable

from agentgit.model.ids import RecordId
from agentgit.workspace.workspace import Workspace

_FILE = "debrief-branches"


def note_current_branch(workspace: Workspace, records: Iterable[RecordId]) -> None:
    note_branch(workspace, records, workspace.repo.head().branch)


def note_branch(workspace: Workspace, records: Iterable[RecordId], branch: str | None) -> None:
    if branch:
        # Each starts with a newline too, in case an earlier write was cut off.
        lines = "".join(f"\n{record} {branch}\n" for record in records)
        with open(workspace.shared_file(_FILE), "ab") as file:
            file.write(os.fsencode(lines))


def noted_branches(workspace: Workspace) -> list[tuple[RecordId, str]]:
    """Each record that was noted, with its branch."""
    path = workspace.shared_file(_FILE)
    if not os.path.exists(path):
        return []
    with open(path, "rb") as file:
        rows = [os.fsdecode(row).rstrip("\n").partition(" ") for row in file]
    return [(RecordId(record), branch) for record, _, branch in rows]
