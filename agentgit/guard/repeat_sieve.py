"""Rules out a repeated dead end in most commits, before the index and line tracking are loaded."""

from collections.abc import Collection

from agentgit.git.objects import read_blobs
from agentgit.git.raw_diff import ChangedFile
from agentgit.lessons.edit_check import may_repeat
from agentgit.lessons.matching import MAX_FILE_BYTES, FileVersions, edits_of
from agentgit.workspace.workspace import Workspace

_MAX_FILES = 50  # beyond this, matching twice could cost more than the loading that it saves


def may_bring_back_a_dead_end(workspace: Workspace, changes: Collection[ChangedFile]) -> bool:
    """Return False only if the full check would find nothing."""
    if len(changes) > _MAX_FILES:
        return True
    files = [file for file in changes if file.blob]
    names = [blob for file in files for blob in (file.old_blob, file.blob) if blob]
    contents = dict(zip(names, read_blobs(workspace.repo, names, MAX_FILE_BYTES), strict=True))
    edits = []
    for file in files:
        old = contents.get(file.old_blob) or b""
        edits += edits_of(FileVersions(file.path, old, contents[file.blob] or b""))
    return bool(edits) and may_repeat(workspace, edits)
