"""A temporary index of records from elsewhere.

They are kept out of the clone's own index, so that no brief, warning, search or export can come
upon one, and none can end or hide a record of ours.
"""

import copy
from collections.abc import Iterable, Sequence

from agentgit.index.index import Index
from agentgit.index.load import write_rows
from agentgit.index.rows import foreign_rows
from agentgit.model.record import Record
from agentgit.store.record_files import Incoming
from agentgit.store.refs import RecordRefs
from agentgit.workspace.workspace import Workspace


class ForeignIndex(Index):
    """It holds `incoming` and nothing else. Pass what a query returns through `labelled`."""

    def __init__(self, workspace: Workspace, incoming: Sequence[Incoming]) -> None:
        self.refs = RecordRefs()
        self._incoming = {each.record.id: each for each in incoming}
        workspace = copy.copy(workspace)  # so that no cache keeps what is true only of these
        workspace.read_only = "these records are foreign; `git agent accept` them first"
        super().__init__(workspace)

    def refresh(self) -> None:
        self.rebuild()

    def labelled(self, records: Iterable[Record]) -> list[Record]:
        """The same records, each saying where it came from."""
        return [self._incoming[record.id].record for record in records]

    def _load(self, indexed: RecordRefs | None = None) -> None:
        with self.db:
            self.db.execute("BEGIN")
            write_rows(self.db, foreign_rows(self._incoming.values()))
            # They do not end or hide one another either: a reviewer sees all that `accept` takes.
            ending = "('forgets', 'supersedes', 'retires', 'answers')"
            self.db.execute(f"DELETE FROM links WHERE rel IN {ending}")
