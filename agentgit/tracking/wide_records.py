"""Records with anchors in many files, of which each file needs only a few."""

from collections import Counter
from collections.abc import Collection

from agentgit.index.index import Index
from agentgit.index.queries import records_by_id
from agentgit.model.anchor import Anchor
from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.tracking.anchor_search import CONVINCING
from agentgit.tracking.line_history import LineHistory

_MANY_FILES = 20
_MOST_KEPT = 50


class WideRecord:
    """Finds a record's anchors by their file and by their lines."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self._in_file: dict[RepoPath, list[int]] = {}
        with_key: dict[str, list[int]] = {}
        for number, anchor in enumerate(record.anchors):
            self._in_file.setdefault(anchor.path, []).append(number)
            for key in {*anchor.before, *anchor.lines, *anchor.after}:
                with_key.setdefault(key, []).append(number)
        # A line that it has in many files, such as a licence header, is no sign that code moved.
        self._with_key = {
            key: numbers
            for key, numbers in with_key.items()
            if len({record.anchors[number].path for number in numbers}) < _MANY_FILES
        }

    def anchors_for(self, history: LineHistory, names: Collection[RepoPath]) -> list[Anchor]:
        """Those made in the file, and the others that share enough lines to have moved here."""
        shared_weight: Counter[int] = Counter()
        for key in self._with_key.keys() & history.symbol_of_key.keys():
            weight = history.weight[history.symbol_of_key[key]]
            for number in self._with_key[key]:
                shared_weight[number] += weight
        numbers = {number for number, weight in shared_weight.items() if weight >= CONVINCING}
        for name in names:
            numbers.update(self._in_file.get(name, ()))
        return [self.record.anchors[number] for number in sorted(numbers)]


class WideRecords:
    """Reads records, and keeps the wide ones for the next file."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._kept: dict[RecordId, WideRecord] = {}

    def read(self, ids: Collection[RecordId]) -> list[Record]:
        """As `records_by_id`."""
        records = records_by_id(self._index, [key for key in ids if key not in self._kept])
        records += [self._kept[key].record for key in ids if key in self._kept]
        return sorted(records, key=lambda record: (record.time, record.id))

    def get(self, record: Record) -> WideRecord | None:
        """None for a record of few files."""
        if len(record.paths) < _MANY_FILES:
            return None
        if record.id not in self._kept:
            if len(self._kept) == _MOST_KEPT:
                del self._kept[next(iter(self._kept))]
            self._kept[record.id] = WideRecord(record)
        return self._kept[record.id]
