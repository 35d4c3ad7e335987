"""Keeps the costly parts of records' statuses from one question to the next."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from agentgit.index.index import Index
from agentgit.index.status_queries import runs_added_after
from agentgit.model.ids import RepoPath, RunId

Answer = TypeVar("Answer")

_MOST_ANSWERS = 20_000


class CachedTable:
    """A table of answers that is one entry in the cache. When it is full, the oldest go."""

    def __init__(self, index: Index, name: str, key: object) -> None:
        self._cache = index.workspace.cache
        self._name = name
        self._key = key
        self._is_changed = False

    @cached_property
    def rows(self) -> dict[Any, Any]:
        return self._cache.get(self._name, self._key) or {}

    def put(self, question: object, answer: object) -> None:
        self.rows.pop(question, None)  # so that it becomes the newest
        self.rows[question] = answer
        self._is_changed = True

    def ask(self, question: object, work_out: Callable[[], Answer]) -> Answer:
        if question not in self.rows:
            self.put(question, work_out())
        answer: Answer = self.rows[question]
        return answer

    def save(self) -> None:
        if self._is_changed:
            surplus = max(0, len(self.rows) - _MOST_ANSWERS)
            self._cache.put(self._name, self._key, dict(islice(self.rows.items(), surplus, None)))
            self._is_changed = False


class StatusCache:
    """Three kinds of table, each of which stays true for a different time.

    - `of_file` is about what fixed commits did to a file's code, and always holds.
    - `of_revision` holds while `revision_key` does: the same commit, branch and refs.
    - The answers about one record hold as long, unless its run writes another record: what else a
      run wrote helps to find a record's code.
    """

    def __init__(self, index: Index, place: str, revision_key: object) -> None:
        self._index = index
        self._extent = index.extent()
        # An index that shows only some records has no extent, and shares no answers about them.
        build = self._extent[0] if self._extent else None
        self._of_files: dict[RepoPath, CachedTable] = {}
        self.of_revision = CachedTable(index, f"revision {place}", revision_key)
        self._of_records = CachedTable(index, f"statuses {place}", (revision_key, build))

    def of_file(self, path: RepoPath) -> CachedTable:
        if path not in self._of_files:
            self._of_files[path] = CachedTable(self._index, f"moves {path}", None)
        return self._of_files[path]

    def about_record(self, run: RunId, question: object) -> Any:
        """None if it is not known."""
        return self._record_rows.get((run, question))

    def keep_about_record(self, run: RunId, question: object, answer: object) -> None:
        self._record_rows[run, question] = answer  # reading them first drops what is outdated
        self._of_records.put((run, question), answer)
        self._of_records.put("last record", self._extent[1] if self._extent else 0)

    def save(self) -> None:
        for table in self._of_files.values():
            table.save()
        self.of_revision.save()
        if self._extent:
            self._of_records.save()

    @cached_property
    def _record_rows(self) -> dict[Any, Any]:
        rows = self._of_records.rows
        last_seen = rows.pop("last record", 0)
        if rows and self._extent and last_seen != self._extent[1]:
            runs = runs_added_after(self._index, last_seen)
            for run, question in list(rows):
                if runs is None or run in runs:
                    del rows[run, question]
        return rows
