"""Crediting the edits that a client's hooks saw but never stored, as after an interruption."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.workspace.workspace import Workspace


def settle_pending_edits(workspace: Workspace) -> None:
    """For a query, a push or a close. Where no client is connected, it imports nothing."""
    if os.path.isdir(workspace.worktree_file("edits")):
        from agentgit.authorship.edit_watch import settle_quietly

        settle_quietly(workspace)
