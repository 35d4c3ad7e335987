"""An index that hides some of its records from every query."""

from collections.abc import Collection

from agentgit.index.index import Index
from agentgit.model.ids import RecordId
from agentgit.workspace.workspace import Workspace


class FilteredIndex(Index):
    """A temporary view takes the place of `records`, so that blame's queries miss them too.

    Like any subclass it has no `extent`, which keeps its answers out of the shared cache.
    """

    def __init__(self, workspace: Workspace, hidden: Collection[RecordId]) -> None:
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
        rows = [(record_id,) for record_id in self._hidden]
        self.db.executemany("REPLACE INTO temp.hidden VALUES (?)", rows)
        self.db.commit()
