"""One sync: read what changed, import, create, merge each pair, and comment on what has ended."""

from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.model.ids import short_id
from agentgit.planning.nodes import Node
from agentgit.trackers import ending_comment, plan_values
from agentgit.trackers.changes import Change, Report, Request
from agentgit.trackers.connection import Connection
from agentgit.trackers.items import MARKER_LENGTH, Draft, Item, RefusedError, Tracker
from agentgit.trackers.ledger import Ledger, text_session
from agentgit.trackers.merge import hashes
from agentgit.trackers.mirror import Mirror
from agentgit.trackers.outgoing_text import without_mentions
from agentgit.trackers.pair_sync import PairSync, Sides
from agentgit.trackers.pairing import Pairing

_Step = Callable[[Sides], None]
_WRITES_TO_TRACKER = ("create", "push", "comment", "duplicate")


class Sync:
    def __init__(
        self, index: Index, connection: Connection, tracker: Tracker, request: Request
    ) -> None:
        self._index = index
        self._connection = connection
        self._tracker = tracker
        self._request = request
        self._mirror = Mirror(index.workspace, connection, tracker)
        self._report = Report(connection)
        self._changes = self._report.changes

    def run(self) -> Report:
        """If the tracker fails midway, what was done is kept, and the report says so."""
        request = self._request
        self._mirror.refresh(request.everything)
        steps: list[_Step] = [self._merge]
        if request.pulls and not request.pick:
            steps.insert(0, self._import)
        if request.pushes and not request.pick:
            steps.append(self._comment)
        self._run_steps(steps)
        if self._report.stopped_by and not self._changes:
            raise AgentGitError(self._report.stopped_by)
        if not request.dry_run and self._mirror.has_changed:
            self._save_mirror()
        return self._report

    def _run_steps(self, steps: list[_Step]) -> None:
        """The plan is read anew after each step that wrote to it."""
        while steps and not self._report.stopped_by:
            with Ledger(self._index, self._connection) as ledger:
                try:
                    pairing = Pairing(ledger, self._mirror, self._tracker)
                    sides = Sides(self._request, ledger, self._tracker, self._mirror, pairing)
                    while steps and (self._request.dry_run or not ledger.has_unsaved):
                        steps.pop(0)(sides)
                except AgentGitError as error:
                    self._report.stopped_by = str(error)
                finally:
                    if not self._request.dry_run:
                        ledger.commit()
                if ledger.holds_text and ledger.has_new_text:
                    self._report.held_session = text_session(self._connection)

    def _save_mirror(self) -> None:
        if not self._report.stopped_by:
            if self._mirror.newest:
                self._tracker.wait_for_clock(self._mirror.newest)
            if any(change.action in _WRITES_TO_TRACKER for change in self._changes):
                try:
                    self._mirror.refresh()  # or the next sync would list all that this one wrote
                except AgentGitError as error:
                    self._report.stopped_by = str(error)
        self._mirror.save()

    def _import(self, sides: Sides) -> None:
        ledger = sides.ledger
        for copy in sides.pairing.copies:
            if plan_values.shared_status(copy.status) != "dropped":
                item = self._mirror.items[sides.pairing.item_of[copy.id]]
                ledger.open_batch.edit(copy, status=plan_values.node_status(copy.type, "dropped"))
                kept = short_id(sides.pairing.node_of[item.id].id)
                note = f"it was imported twice, and {kept} stays"
                self._changes.append(Change("duplicate", copy, item, note=note))
        for item in sides.pairing.new_items:
            try:
                self._changes.append(Change("import", self._add_node(ledger, item), item))
            except AgentGitError as error:
                self._changes.append(Change("failed", None, item, note=str(error)))
        if unknown := sides.pairing.unknown_items:
            refs = ", ".join(item.ref for item in unknown[:3])
            self._index.workspace.warn(
                f"passed over {len(unknown)} issue(s) made from nodes that this clone lacks, "
                f"such as {refs}; `git agent sync` brings what has been published"
            )

    def _add_node(self, ledger: Ledger, item: Item) -> Node:
        batch = ledger.text_batch
        mask = self._index.workspace.redactor.mask
        title, body, owner = mask([item.title, item.body, item.owner], [])
        node = batch.add(
            item.node_type,
            batch.free_name(title),
            title,
            body,
            plan_values.node_status(item.node_type, item.status),
            owner,
            origin=f"{self._connection.key}:{item.id}",
            fields={"ticket": item.ref} if item.node_type == "task" else None,
        )
        fields = {
            name: hashes(getattr(node, name), getattr(item, name)) for name in plan_values.TEXTS
        }
        fields["status"] = hashes(item.status, item.status)
        ledger.remember(node, item, fields, private=True)
        ledger.has_new_text = True
        return node

    def _merge(self, sides: Sides) -> None:
        graph = sides.ledger.graph
        graph.edges_of(node.id for node in sides.pairing.nodes)  # in one query
        only = graph.find(self._request.pick.node) if self._request.pick else None
        if self._request.pushes and not only:
            self._close_twins(sides)
            self._create(sides)
        pairs = [
            (node, item) for node, item in self._pairs(sides) if not only or node.id == only.id
        ]
        for node, item in _blockers_first(pairs):
            pair = PairSync(sides, node, item)
            try:
                pair.run()
            finally:
                self._changes += pair.changes
        self._report.pairs = list(self._pairs(sides))
        for node, item in self._report.pairs:
            if self._mirror.is_newly_gone(item) or (item.gone and self._request.dry_run):
                self._changes.append(Change("gone", node, item, note=item.gone))

    def _pairs(self, sides: Sides) -> Iterator[tuple[Node, Item]]:
        for item_id, node in sides.pairing.node_of.items():
            yield node, self._mirror.items[item_id]

    def _close_twins(self, sides: Sides) -> None:
        for node, twin in sides.pairing.twins:
            original = self._mirror.current(sides.pairing.item_of[node.id])
            if not original.is_reachable:
                sides.pairing.replace(node, twin)
                continue
            try:
                if not self._request.dry_run:
                    self._mirror.keep(self._tracker.close_twin(twin, original))
                self._changes.append(Change("duplicate", node, twin, note=f"{original.ref} stays"))
            except RefusedError as error:
                self._changes.append(Change("failed", node, twin, note=str(error)))

    def _create(self, sides: Sides) -> None:
        pairing = sides.pairing
        unpaired = [n for n in pairing.nodes if n.id not in pairing.item_of]
        unpaired = [n for n in unpaired if plan_values.shared_status(n.status) != "dropped"]
        if not unpaired:
            return
        sendable = sides.ledger.sendable.with_ids(node.id for node in unpaired)
        unpaired.sort(key=lambda node: self._tracker.node_types.index(node.type))
        for node in unpaired:
            if node.id not in sendable:
                continue
            try:
                item = None if self._request.dry_run else self._make(sides, sendable[node.id])
            except RefusedError as error:
                if error.status in (403, 404, 410):  # it would refuse every other one too
                    raise AgentGitError(f"{error}; check that the token may write issues") from None
                self._changes.append(Change("failed", node, None, note=str(error)))
                continue
            self._changes.append(Change("create", node, item))
            if item:
                pairing.pair(node, item)

    def _make(self, sides: Sides, node: Node) -> Item:
        """Its status, owner and blockers follow when the pair is merged."""
        parents = plan_values.linked_nodes(sides.ledger.sendable, node, "parent")
        parent_id = sides.pairing.item_of.get(parents[0].id, "") if parents else ""
        parent = self._mirror.items.get(parent_id)
        title, body = without_mentions(node.title), without_mentions(node.body)
        usable_parent = parent if parent and not parent.gone else None
        draft = Draft(node.type, node.id[:MARKER_LENGTH], title, body, usable_parent)
        item, is_new = self._tracker.create(draft)
        item = self._mirror.keep(item)
        sides.ledger.remember(node, item, {})
        if is_new:
            fields = {"title": hashes(node.title, item.title), "body": hashes(node.body, item.body)}
            public = sides.ledger.public.with_ids([node.id]).get(node.id)
            is_public = public and (public.title, public.body) == (node.title, node.body)
            sides.ledger.remember(node, item, fields, private=not is_public)
        return item

    def _comment(self, sides: Sides) -> None:
        ledger = sides.ledger
        items = {
            node.id: item
            for node, item in self._pairs(sides)
            if node.type == "task" and node.status in ("done", "dropped") and not item.gone
        }
        graph = ledger.sendable if items else ledger.graph
        tasks = [t for t in graph.with_ids(items).values() if t.status in ("done", "dropped")]
        for ending in ending_comment.endings(graph, tasks):
            task, item = ending.task, items[ending.task.id]
            told = ledger.baseline(task, item).fields.get("comments", [])
            if ending.key in told or not (text := ending_comment.comment_text(graph, ending)):
                continue
            try:
                if self._mirror.current(item.id).gone:
                    continue
                if not self._request.dry_run:
                    self._tracker.put_comment(item, f"ended-{ending.key}", text)
            except RefusedError as error:
                self._changes.append(Change("failed", task, item, ("comment",), str(error)))
                continue
            ledger.remember(task, item, {"comments": [*told, ending.key]})
            self._changes.append(Change("comment", task, item))


def _blockers_first(pairs: list[tuple[Node, Item]]) -> list[tuple[Node, Item]]:
    """Gitea refuses to close an issue before its blockers."""
    by_id = {item.id: (node, item) for node, item in pairs}
    try:
        order = list(TopologicalSorter({i.id: i.blockers for _, i in pairs}).static_order())
    except CycleError:
        return pairs
    return [by_id[item_id] for item_id in order if item_id in by_id]
