"""Records that wait to be stored together, and may link to each other before they have ids."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from agentgit.model.ids import RecordId
from agentgit.model.record import Json, Record, make_record
from agentgit.model.times import now
from agentgit.store.entries import store_entries
from agentgit.workspace.workspace import Workspace


class Written(NamedTuple):
    """What a queue stored."""

    records: list[Record]
    ids: dict[RecordId, RecordId]  # the real id of each stand-in


BeforeWrite = Callable[[Written], None]


class RecordQueue:
    """A queued record has a random stand-in for its id, which later ones may use as the real id."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._contents: list[Json] = []

    def add(self, content: Json) -> Record:
        record = make_record(RecordId(os.urandom(32).hex()), {"time": now()} | content)
        self.records.append(record)
        self._contents.append(content)
        return record

    def store(
        self, workspace: Workspace, dry_run: bool, before_write: BeforeWrite | None
    ) -> Written:
        """Store all in one commit, with the real id in the place of each stand-in."""
        ids: dict[RecordId, RecordId] = {}

        def with_real_ids(content: Json, earlier: list[Record]) -> Json:
            if earlier:
                ids[self.records[len(earlier) - 1].id] = earlier[-1].id
            return dict(_replaced(content, ids))

        def written(records: list[Record]) -> Written:
            return Written(records, ids | {self.records[-1].id: records[-1].id})

        records = store_entries(
            workspace,
            self._contents,
            dry_run,
            complete=with_real_ids,
            before_write=(lambda made: before_write(written(made))) if before_write else None,
        )
        return written(records)


def _replaced(value: Any, ids: dict[RecordId, RecordId]) -> Any:
    """Return JSON with the real id wherever a key or a value is a stand-in."""
    if isinstance(value, str):
        return ids.get(RecordId(value), value)
    if isinstance(value, list):
        return [_replaced(item, ids) for item in value]
    if isinstance(value, dict):
        return {_replaced(key, ids): _replaced(item, ids) for key, item in value.items()}
    return value
