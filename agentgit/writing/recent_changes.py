"""Which files an agent has just changed. Every entry asks, so this module imports little."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from agentgit.authorship import edit_log
from agentgit.git.file_edits import uncommitted_paths
from agentgit.model.ids import RepoPath
from agentgit.workspace.session import Session
from agentgit.workspace.workspace import Workspace

_RECENT_NS = 30 * 60 * 10**9


class RecentChanges(NamedTuple):
    """One of the two is empty."""

    edits: list[edit_log.Entry]  # what a client's hooks saw this session do
    files: list[RepoPath]  # without such hooks: the uncommitted files that were written lately

    @property
    def is_empty(self) -> bool:
        return not self.edits and not self.files


def recent_changes(workspace: Workspace) -> RecentChanges:
    """An agent with no hooks is taken to have made what is uncommitted, as it is at a commit."""
    root = workspace.repo.root
    if not root or not workspace.writer.is_agent:
        return RecentChanges([], [])
    session = Session(workspace)
    since = time.time_ns() - _RECENT_NS
    entries = [entry for entry in edit_log.entries(workspace) if entry.time_ns > since]
    if session.is_watched:
        key = os.path.basename(session.hooks_folder)
        return RecentChanges([entry for entry in entries if entry.session_key == key], [])
    files = []
    if not entries:  # or else another session is at work here, and the changes may be its own
        for path in uncommitted_paths(workspace.repo):
            with suppress(OSError):  # it was deleted
                if os.lstat(os.path.join(root, path)).st_mtime_ns > since:
                    files.append(path)
    return RecentChanges([], files)
