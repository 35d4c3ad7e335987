"""The notes of agents' commits whose `change` records are still to be written.

A commit does not wait for its record. The commit-msg hook writes a *draft*, with all that might
be different later. Once the commit is made, the post-commit shim adds the commit and its patch,
and moves the file to the common git folder, where it is a *note*. So a note needs neither its
worktree nor its commit to stay. It has these parts:

    NAME OLD          for the shim: the note's name, and the commit to compare with, if any
    {...}             a `CommitContext`, as JSON
    COMMIT PARENT...  from here on, by the shim
    commit: SUBJECT   the reflog's entry
    ...               the patch that `git/whole_file_patch.py` reads

Every call of the service looks for notes, so this module imports little.
"""

import os

from agentgit.workspace.workspace import Workspace

FOLDER = "commits"
NOTE = ".note"
RECORDS = ".records"  # a note's records, from when they are made until they are stored
WARNINGS = ".warnings"  # what the background job would have told the committer


def waiting_files(workspace: Workspace, *endings: str) -> list[str]:
    """Returns the files with these endings, oldest first."""
    folder = workspace.shared_file(FOLDER)
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    return [os.path.join(folder, name) for name in sorted(names) if name.endswith(endings)]
