"""Finds the dead ends that an agent's edit repeats. With none, it loads and asks very little."""

from collections.abc import Sequence

from agentgit.index.fingerprint_table import candidates_if_current
from agentgit.lessons.matching import Edit, FileVersions, edits_of
from agentgit.lessons.repeat import Repeat
from agentgit.lessons.switch import warns_of_repeats
from agentgit.workspace.workspace import Workspace


def may_repeat(workspace: Workspace, edits: Sequence[Edit]) -> bool:
    """False only if no edit brings back a dead end, whether or not that one still stands."""
    found = candidates_if_current(workspace, lambda: [edit.after.keys for edit in edits])
    if found is None:
        return True
    pairs = zip(edits, found, strict=False)
    return any(edit.share_brought_back(c.fingerprint) for edit, near in pairs for c in near)


def repeats_in_edits(workspace: Workspace, files: Sequence[FileVersions]) -> list[Repeat]:
    """The standing dead ends that these edits take over the threshold, the closest copy first."""
    edits = [edit for file in files for edit in edits_of(file)]
    if not edits or not warns_of_repeats(workspace) or not may_repeat(workspace, edits):
        return []
    # Imported late: only a match, or an index that is behind, needs the records and their status.
    from agentgit.lessons.find_repeats import repeats_in_working_files

    return repeats_in_working_files(workspace, files)
