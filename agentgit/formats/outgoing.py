"""The records that may leave this machine in a file: all but the forgotten and the held."""

from __future__ import annotations

from agentgit.index.index import Index
from agentgit.store.holds import current_holds
from agentgit.workspace.workspace import Workspace
from agentgit.writing.hold import covered


class _IndexWithout(Index):
    """A temporary view takes the place of `records`, so no query, blame's included, sees them."""

    def __init__(self, workspace: Workspace, hidden: set[str]) -> None:
        self._hidden = hidden
        super().__init__(workspace)

    def refresh(self) -> None:
        super().refresh()
        self._hide()

    def rebuild(self) -> None:
        super().rebuild()
        self._hide()

    def _hide(self) -> None:
        self.db.executescript(
            """CREATE TEMP TABLE IF NOT EXISTS hidden(id TEXT PRIMARY KEY);
            CREATE TEMP VIEW IF NOT EXISTS records AS
                SELECT * FROM main.records WHERE id NOT IN temp.hidden;"""
        )
        self.db.executemany("REPLACE INTO temp.hidden VALUES (?)", zip(self._hidden))
        self.db.commit()


def outgoing(index: Index, with_held: bool) -> Index:
    workspace = index.workspace
    held = set() if with_held else {one.id for one in covered(workspace, current_holds(workspace))}
    if not held:
        return index
    workspace.warn(f"left out {len(held)} held record(s); pass --held to include them")
    return _IndexWithout(workspace, held)
