"""Which item stands for which node. Every clone must come to the same answer by itself."""

from agentgit.model.ids import RecordId
from agentgit.planning.nodes import Node
from agentgit.trackers.items import MARKER_LENGTH, TWIN, Item, Tracker
from agentgit.trackers.ledger import Ledger
from agentgit.trackers.mirror import Mirror


class Pairing:
    def __init__(self, ledger: Ledger, mirror: Mirror, tracker: Tracker) -> None:
        self._ledger = ledger
        self._mirror = mirror
        self._tracker = tracker
        self.nodes = ledger.graph.nodes(*tracker.node_types)
        self.item_of: dict[RecordId, str] = {}
        self.node_of: dict[str, Node] = {}
        self.twins: list[tuple[Node, Item]] = []  # further items that were made from one node
        self.copies: list[Node] = []  # further nodes that were imported from one item

        marked: dict[str, list[Item]] = {}
        for item in mirror.items.values():
            marked.setdefault(item.marker, []).append(item)
        for node in self.nodes:
            self._find_item(node, marked.pop(node.id[:MARKER_LENGTH], []))

        taken = {item_id for items in ledger.baselines.values() for item_id in items}
        free = [item for items in marked.values() for item in items if item.id not in taken]
        free = [item for item in free if item.status in ("todo", "started") and not item.gone]
        free.sort(key=_age)
        self.new_items = [item for item in free if not item.marker and item.node_type]
        # Made from nodes that have not reached this clone. To import them would double those.
        self.unknown_items = [item for item in free if item.marker not in ("", TWIN)]

    def pair(self, node: Node, item: Item) -> None:
        self.item_of[node.id] = item.id
        if rival := self.node_of.get(item.id):
            node, copy = sorted((rival, node), key=self._rank)
            self.copies.append(copy)
        self.node_of[item.id] = node

    def replace(self, node: Node, item: Item) -> None:
        """Pair a node with another item, since its own has turned out to be gone."""
        del self.node_of[self.item_of[node.id]]
        self.pair(node, item)

    def _find_item(self, node: Node, marked: list[Item]) -> None:
        recorded = self._ledger.baselines.get(node.id, {})
        items = [self._mirror.get(item_id) for item_id in recorded]
        items += [i for i in marked if i.id not in recorded and self._tracker.is_by_team(i)]
        items.sort(key=lambda item: (item.marker == TWIN, not item.is_reachable, _age(item)))
        if items:
            self.pair(node, items[0])
        for item in items[1:]:
            if item.marker == node.id[:MARKER_LENGTH] and not item.gone:
                self.twins.append((node, item))

    def _rank(self, node: Node) -> tuple[bool, bool, str, str]:
        is_imported = bool(node.record.field_text("origin"))
        return not self._ledger.are_public([node]), is_imported, node.record.time, node.id


def _age(item: Item) -> tuple[int, str]:
    """Sorts by number, where items have one."""
    return len(item.ref), item.ref
