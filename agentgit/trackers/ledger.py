"""The plan's side of a sync: what may leave it, and how the tracker's changes are stored.

The tracker's text is written as a session of its own, so that one hold keeps all of it here.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from agentgit.index.filtered import FilteredIndex
from agentgit.index.index import Index
from agentgit.model.ids import RecordId
from agentgit.model.pulled import TRACKER_RUNTIME
from agentgit.planning.graph import Graph, open_graph
from agentgit.planning.graph_batch import Batch
from agentgit.planning.nodes import Node
from agentgit.store.holds import Hold, add_hold, current_holds
from agentgit.store.publish_plan import held_records
from agentgit.trackers.baselines import Baseline, baseline_content, read_baselines
from agentgit.trackers.connection import Connection, shares_text
from agentgit.trackers.items import Item
from agentgit.workspace.writer import Writer


def text_session(connection: Connection) -> str:
    return f"{connection.kind}-{connection.key[:8]}"


@dataclass
class _Unsaved:
    """A part of a baseline that has changed."""

    item: Item
    fields: set[str] = field(default_factory=set)
    rests_on: list[RecordId] = field(default_factory=list)


class Ledger:
    """It reads the plan once, so open another after `commit`."""

    def __init__(self, index: Index, connection: Connection) -> None:
        self._workspace = index.workspace
        self._connection = connection
        self._hold = Hold("session", text_session(connection))
        self._graphs = ExitStack()
        self.graph = self._graphs.enter_context(open_graph(index))
        self.baselines = read_baselines(index, connection.key)
        self.holds_text = not shares_text(self._workspace)
        self.has_new_text = False
        self.text_batch = Batch(self.graph)  # the tracker's text, and what depends on it
        self.open_batch = Batch(self.graph)  # statuses and links
        self._unsaved: dict[tuple[RecordId, str, bool], _Unsaved] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._graphs.close()

    @cached_property
    def sendable(self) -> Graph:
        """The plan without what the user holds. The tracker's own text may go back to it."""
        holds = current_holds(self._workspace)
        return self._without([hold for hold in holds if hold != self._hold])

    @cached_property
    def public(self) -> Graph:
        """The plan as other clones will see it."""
        return self._without(current_holds(self._workspace))

    def are_public(self, nodes: Collection[Node]) -> bool:
        return not nodes or len(self.public.with_ids(node.id for node in nodes)) == len(nodes)

    def baseline(self, node: Node, item: Item) -> Baseline:
        return self.baselines.setdefault(node.id, {}).setdefault(item.id, Baseline())

    def remember(
        self,
        node: Node,
        item: Item,
        fields: Mapping[str, Sequence[str]],
        private: bool = False,
        rests_on: Sequence[RecordId] = (),
    ) -> None:
        """Set the baseline of some fields.

        A clone that had it without our side's records would take its older value for a new edit.
        So it is `private` if those are held, and is held with any queued ones that it `rests_on`.
        """
        self.baseline(node, item).fields |= {name: list(values) for name, values in fields.items()}
        unsaved = self._unsaved.setdefault((node.id, item.id, private), _Unsaved(item))
        unsaved.item = item
        unsaved.fields.update(fields)
        unsaved.rests_on += rests_on

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved or self.text_batch or self.open_batch)

    def commit(self) -> None:
        key = self._connection.key
        for (node_id, item_id, private), unsaved in self._unsaved.items():
            baseline = self.baselines[node_id][item_id]
            baseline.turn += 1
            part = Baseline({name: baseline.fields[name] for name in unsaved.fields}, baseline.turn)
            content = baseline_content(key, node_id, unsaved.item, part, unsaved.rests_on)
            (self.text_batch if private else self.open_batch).record(content)
        if self.text_batch and self.holds_text:
            add_hold(self._workspace, self._hold)
        user = self._workspace.writer
        kind = self._connection.kind
        try:
            for batch, session in ((self.text_batch, self._hold.name), (self.open_batch, kind)):
                self._workspace.writer = Writer(user.author, kind, TRACKER_RUNTIME, session)
                batch.commit()
        finally:
            self._workspace.writer = user

    def _without(self, holds: Sequence[Hold]) -> Graph:
        hidden = {record.id for record in held_records(self._workspace, holds)}
        if not hidden:
            return self.graph
        return self._graphs.enter_context(open_graph(FilteredIndex(self._workspace, hidden)))
