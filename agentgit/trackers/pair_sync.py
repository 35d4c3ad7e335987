"""Brings one node and its item into step, field by field."""

from collections.abc import Set
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.ids import RecordId
from agentgit.planning.graph import Graph
from agentgit.planning.nodes import Node
from agentgit.trackers import plan_values
from agentgit.trackers.changes import Change, Request
from agentgit.trackers.items import Item, RefusedError, Tracker
from agentgit.trackers.ledger import Ledger
from agentgit.trackers.merge import Verdict, hashes, links_baseline, merge_links, merge_value
from agentgit.trackers.mirror import Mirror
from agentgit.trackers.outgoing_text import without_mentions
from agentgit.trackers.pairing import Pairing
from agentgit.trackers.plan_values import LINKS, TEXTS, VALUES


class Sides(NamedTuple):
    """What the steps of a sync work with."""

    request: Request
    ledger: Ledger
    tracker: Tracker
    mirror: Mirror
    pairing: Pairing


class _Links(NamedTuple):
    """A node's parent or blockers, as ids of items."""

    ours: Set[str]
    theirs: Set[str]
    baseline: Set[str]
    merged: Set[str]


class PairSync:
    def __init__(self, sides: Sides, node: Node, item: Item) -> None:
        self._request, self._ledger, self._tracker, self._mirror, self._pairing = sides
        self._graph = self._ledger.graph
        self._node = node
        self._item = item
        self._baseline = self._ledger.baseline(node, item)
        self._done: dict[str, list[str]] = {"pull": [], "push": []}
        self._problems: list[Change] = []
        self._picked: set[str] = set()

    @property
    def changes(self) -> list[Change]:
        """What `run` did, even if it was cut short."""
        done = ((action, tuple(fields)) for action, fields in self._done.items() if fields)
        return [Change(a, self._node, self._item, fields) for a, fields in done] + self._problems

    def run(self) -> None:
        if self._item.is_reachable and self._needs_a_second_look():
            self._item = self._mirror.current(self._item.id)
        if not self._item.is_reachable:
            return
        if not self._baseline.turn:  # found by its marker, which someone may yet delete
            self._ledger.remember(self._node, self._item, {})
        verdicts = {field: self._verdict(field) for field in VALUES}
        for field, verdict in verdicts.items():
            if verdict is Verdict.AGREED:
                self._remember_value(field)
            elif verdict is Verdict.PULL and self._may(self._request.pulls, field):
                self._pull_value(field)
            elif verdict is Verdict.CONFLICT:
                self._conflict(field, getattr(self._node, field), self._their_value(field))
            elif field in self._picked and not self._is_to_push(field, verdict):
                self._fail([field], "our value is held, or the issue is archived")
        pushed = [field for field in VALUES if self._is_to_push(field, verdicts[field])]
        self._push_values([field for field in pushed if field != "status"])
        # Gitea refuses to close an issue with an open blocker. So the status goes by itself: after
        # old blockers are removed, and before new ones are added.
        status = [field for field in pushed if field == "status"]
        is_blocked = bool(self._item.blockers)
        self._push_values([] if is_blocked else status)
        for link in LINKS:
            try:
                self._sync_links(link)
            except RefusedError as error:
                self._fail([link], error)
        self._push_values(status if is_blocked else [])

    def _needs_a_second_look(self) -> bool:
        """A list shows neither that an item is gone, nor every change to its links."""
        if any(self._is_to_push(field, self._verdict(field)) for field in VALUES):
            return True
        for link in LINKS:
            links = self._links(link)
            is_to_pull = links.merged != links.ours and self._request.pulls
            if is_to_pull or (links.merged != links.theirs and self._may_push):
                return True
        return False

    @property
    def _may_push(self) -> bool:
        return self._request.pushes and not self._item.gone

    def _may(self, is_asked_for: bool, field: str) -> bool:
        """With a pick, nothing happens but what it settles."""
        return is_asked_for and (not self._request.pick or field in self._picked)

    def _picked_side(self, field: str) -> str:
        pick = self._request.pick
        if not pick or pick.field not in ("", field):
            return ""
        self._picked.add(field)
        return pick.side

    def _conflict(self, field: str, ours: str, theirs: str) -> None:
        change = Change("conflict", self._node, self._item, (field,), ours=ours, theirs=theirs)
        self._problems.append(change)

    def _fail(self, fields: list[str], cause: object) -> None:
        self._problems.append(Change("failed", self._node, self._item, tuple(fields), str(cause)))

    def _in(self, graph: Graph) -> Node | None:
        return graph.with_ids([self._node.id]).get(self._node.id)

    # Title, body, status and owner

    def _value(self, node: Node | None, field: str) -> str | None:
        return self._shared(field, getattr(node, field)) if node else None

    def _shared(self, field: str, value: str) -> str:
        if field != "status":
            return value
        status = plan_values.shared_status(value)
        return self._tracker.folded_statuses.get(status, status)

    def _our_value(self, field: str) -> str:
        return self._shared(field, getattr(self._node, field))

    def _their_value(self, field: str) -> str:
        value: str = getattr(self._item, field)
        return plan_values.node_status(self._node.type, value) if field == "status" else value

    def _verdict(self, field: str) -> Verdict:
        baseline = self._baseline.fields.get(field, ())
        verdict = merge_value(field, self._our_value(field), getattr(self._item, field), baseline)
        if verdict is Verdict.PUSH and self._is_disputed(field):
            verdict = Verdict.CONFLICT
        if verdict is Verdict.PULL and field == "status" and self._node.status == "dropped":
            verdict = Verdict.CONFLICT  # a dropped node cannot come back
        if verdict is Verdict.CONFLICT and (side := self._picked_side(field)):
            return Verdict.PUSH if side == "ours" else Verdict.PULL
        return verdict

    def _is_disputed(self, field: str) -> bool:
        """Whether the plan itself has two values, one of which may have come from the tracker."""
        conflicts = (each for each in self._node.conflicts if each.field == field)
        return len({self._shared(field, v.value) for each in conflicts for v in each.versions}) > 1

    def _is_to_push(self, field: str, verdict: Verdict) -> bool:
        if verdict is not Verdict.PUSH or not self._may(self._may_push, field):
            return False
        return self._value(self._in(self._ledger.sendable), field) == self._our_value(field)

    def _pull_value(self, field: str) -> None:
        value = self._their_value(field)
        is_text = field in TEXTS
        if is_text:
            value = self._graph.index.workspace.redactor.mask(value, [])
        batch = self._ledger.text_batch if is_text else self._ledger.open_batch
        queued = len(batch)
        try:
            edited = batch.edit(self._node, **{field: value})
        except AgentGitError as error:
            self._fail([field], error)
            return
        self._node = self._node._replace(**{field: getattr(edited, field)})
        baseline = {field: hashes(self._our_value(field), getattr(self._item, field))}
        edits = [batch.last_id] if len(batch) > queued else []
        self._ledger.remember(self._node, self._item, baseline, is_text, edits)
        self._ledger.has_new_text |= is_text
        self._done["pull"].append(field)

    def _push_values(self, fields: list[str]) -> None:
        changes = {field: self._our_value(field) for field in fields}
        for field in changes.keys() & {"title", "body"}:
            changes[field] = without_mentions(changes[field])
        try:
            if owner := changes.get("owner"):
                changes["owner"] = self._tracker.find_user(owner) or ""
                if not changes["owner"]:
                    del changes["owner"]
                    warning = f"the tracker has nobody called {owner!r} to assign; use a login"
                    self._graph.index.workspace.warn(warning)
            if changes and not self._request.dry_run:
                self._item = self._mirror.keep(self._tracker.update(self._item, changes))
        except RefusedError as error:
            self._fail(fields, error)
            return
        self._done["push"] += changes
        for field in fields:
            self._remember_value(field)
            if self._is_disputed(field):  # the pick settles that too
                batch = self._ledger.text_batch if field in TEXTS else self._ledger.open_batch
                batch.edit(self._node, **{field: getattr(self._node, field)})

    def _remember_value(self, field: str) -> None:
        ours = self._our_value(field)
        private = self._value(self._in(self._ledger.public), field) != ours
        baseline = {field: hashes(ours, getattr(self._item, field))}
        self._ledger.remember(self._node, self._item, baseline, private)

    # Parent and blockers

    def _our_links(self, graph: Graph, link: str) -> Set[str]:
        others = plan_values.linked_nodes(graph, self._node, link)
        return self._usable(link, {self._pairing.item_of.get(other.id, "") for other in others})

    def _usable(self, link: str, item_ids: Set[str]) -> Set[str]:
        """Those that both sides can have. Any other link is left as it is, on its own side."""
        usable = set()
        for item_id in item_ids:
            other = self._pairing.node_of.get(item_id)
            is_there = other and self._mirror.items[item_id].is_reachable
            if other and is_there and plan_values.may_link(self._graph, self._node, link, other):
                usable.add(item_id)
        return usable

    def _links(self, link: str) -> _Links:
        ours = self._our_links(self._graph, link)
        listed = {self._item.parent} if link == "parent" else set(self._item.blockers)
        theirs = self._usable(link, listed)
        baseline = self._usable(link, set(self._baseline.fields.get(link, ())))
        return _Links(ours, theirs, baseline, merge_links(ours, theirs, baseline))

    def _sync_links(self, link: str) -> None:
        ours, theirs, baseline, merged = self._links(link)
        if link == "parent" and len(merged) > 1:
            side = self._picked_side(link)
            if not side:
                (our_label,) = (self._pairing.node_of[each].label for each in ours)
                (their_label,) = (self._pairing.node_of[each].label for each in theirs)
                self._conflict(link, our_label, their_label)
                return
            merged = ours if side == "ours" else theirs
            baseline = (ours | theirs) - merged
        may_push = merged != theirs and self._may(self._may_push, link)
        if may_push and not self._rests_on_held_records(link):
            if not self._request.dry_run:
                self._push_links(link, theirs, merged)
            self._done["push"].append(link)
            theirs = merged
        pulled = []
        if merged != ours and self._may(self._request.pulls, link):
            pulled = self._pull_links(link, ours, merged)
            ours = merged
        settled = links_baseline(ours, theirs, baseline)
        stored = set(self._baseline.fields.get(link, ()))
        unusable = stored - self._usable(link, stored)
        if settled | unusable != stored:
            others = [self._pairing.node_of[item_id] for item_id in settled]
            private = not self._ledger.are_public(others)
            fields = {link: sorted(settled | unusable)}
            self._ledger.remember(self._node, self._item, fields, private, pulled)

    def _rests_on_held_records(self, link: str) -> bool:
        sendable = self._ledger.sendable
        if not self._in(sendable):
            return True
        return self._our_links(sendable, link) != self._our_links(self._graph, link)

    def _push_links(self, link: str, theirs: Set[str], merged: Set[str]) -> None:
        items = self._mirror.items
        if link == "parent":
            parent = next((items[item_id] for item_id in merged), None)
            self._item = self._mirror.keep(self._tracker.set_parent(self._item, parent))
        else:
            for item_id in sorted(theirs ^ merged):
                self._tracker.set_blocker(self._item, items[item_id], item_id in merged)
                blockers = tuple(sorted(set(self._item.blockers) ^ {item_id}))
                self._item = self._mirror.keep(self._item._replace(blockers=blockers))

    def _pull_links(self, link: str, ours: Set[str], merged: Set[str]) -> list[RecordId]:
        """Returns the records that it queued."""
        batch = self._ledger.open_batch
        edge = plan_values.edge_name(self._node, link)
        queued = []
        for other in plan_values.linked_nodes(self._graph, self._node, link):
            is_removed = self._pairing.item_of.get(other.id) in ours - merged
            if is_removed and batch.unlink(self._node, edge, other):
                queued.append(batch.last_id)
        for item_id in sorted(merged - ours):
            if batch.link(self._node, edge, self._pairing.node_of[item_id]):
                queued.append(batch.last_id)
        self._done["pull"].append(link)
        return queued
