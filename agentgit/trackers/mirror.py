"""A cached copy of the tracker's items, which a sync brings up to date by asking what changed.

Since every sync compares all of it, a change that is not pulled at once is never lost from view.
"""

import re
from datetime import UTC, datetime

from agentgit.model.kinds import MAX_SUMMARY
from agentgit.trackers.connection import Connection
from agentgit.trackers.items import Item, Tracker, sortable_time
from agentgit.trackers.outgoing_text import as_written
from agentgit.workspace.workspace import Workspace

_ENTRY = "tracker items"
_OVERLAP_S = 2  # a change may show in lists a little later than the time that it bears
# Control characters, those that reorder text, and halves of surrogate pairs.
_NOT_TEXT = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Mirror:
    def __init__(self, workspace: Workspace, connection: Connection, tracker: Tracker) -> None:
        self._workspace = workspace
        self._tracker = tracker
        self._key = (tuple(connection), Item._fields)
        since, rows = workspace.cache.get(_ENTRY, self._key) or ("", [])
        self._since: str = since
        self.items: dict[str, Item] = {row[0]: Item(*row) for row in rows}
        self._saved = dict(self.items)
        self._read_singly: set[str] = set()

    @property
    def has_changed(self) -> bool:
        return self.items != self._saved

    @property
    def newest(self) -> str:
        return max((item.updated for item in self.items.values()), default="")

    def refresh(self, everything: bool = False) -> None:
        """Only a list of `everything` shows what was deleted or moved away."""
        if everything:
            self._since, self.items = "", {}
        began = newest = ""
        for item in self._tracker.changed_since(self._since, self.items):
            if not began:
                clock = datetime.fromtimestamp(self._tracker.now() - _OVERLAP_S, UTC)
                began = sortable_time(clock.isoformat())
            newest = max(newest, item.updated)
            self._store(item)
        # What changes while the pages are read must be listed again.
        self._since = max(self._since, min(began, newest))

    def get(self, item_id: str) -> Item:
        return self.items.get(item_id) or self.current(item_id)

    def current(self, item_id: str) -> Item:
        """The item as read by itself in this run. A list misses deletions and some links."""
        if item_id in self._read_singly:
            return self.items[item_id]
        item = self._tracker.read(item_id)
        if not item.updated and item_id in self.items:
            item = item._replace(ref=self.items[item_id].ref)
        return self.keep(item)

    def keep(self, item: Item) -> Item:
        """Take in an item that the tracker has just given."""
        self._read_singly.add(item.id)
        return self._store(item)

    def is_newly_gone(self, item: Item) -> bool:
        earlier = self._saved.get(item.id)
        return bool(item.gone) and (earlier is None or earlier.gone != item.gone)

    def save(self) -> None:
        rows = [tuple(item) for item in self.items.values()]
        self._workspace.cache.put(_ENTRY, self._key, (self._since, rows))

    def _store(self, item: Item) -> Item:
        title = " ".join(self._clean(item.title).split())[:MAX_SUMMARY].strip() or "(no title)"
        owner = " ".join(self._clean(item.owner).split())
        body = self._clean(item.body).strip()
        item = item._replace(ref=self._clean(item.ref), title=title, body=body, owner=owner)
        self.items[item.id] = item
        return item

    def _clean(self, text: str) -> str:
        """The team's own patterns wait until it is stored: every clone must hash the same text."""
        text = _NOT_TEXT.sub("", as_written(text)).removeprefix("\ufeff")
        return str(self._workspace.redactor.mask(text, [], built_in_only=True))
