"""Which records bear on some files or a task, and which debrief hands that work over."""

from __future__ import annotations

import os

from agentgit.index.handoffs import debriefs_of as debriefs_of
from agentgit.index.handoffs import debriefs_on_branch
from agentgit.index.queries import (
    EACH,
    Filter,
    each,
    field,
    in_given_order,
    records_by_id,
    records_where,
    tasks_named,
)
from agentgit.index.schema import sortable
from agentgit.model.ids import printable
from agentgit.planning.tasks import Task, journal_of, load_tasks
from agentgit.status.links import UNANSWERED
from agentgit.status.path_records import ANY_KIND, past_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from agentgit.index.word_table import Progress
    from agentgit.model.record import Record
    from agentgit.status.memo import Memo

KINDS = ("dead_end", "decision", "question", "risk")
_RECENT_RUNS = 10
_MOST_TRACED_FILES = 5
_MOST_CORRECTIONS = 10
_SHORTEST_ID = 6  # `add` and `face` are words before they are ids
_HALF_AS_GOOD = 0.5


class Scope:
    """`paths` are from the top of the repository. `about` names a task, or describes one."""

    def __init__(
        self, memo: Memo, paths: Sequence[str], about: str, progress: Progress = None
    ) -> None:
        self._memo, self._index = memo, memo.index
        self.paths = [] if "." in paths else list(dict.fromkeys(paths))
        self.is_everything = not self.paths and not about
        self.task = self._task(about)
        self._of_task = journal_of(self._index, self.task)[::-1] if self.task else []
        self._alike = self._like(self.task.record.summary if self.task else about, progress)
        self.traced: list[str] = []  # the files that were named, by all their names
        self.files, self._moved = self._files()
        self._path_runs = self._runs_on_files()

    def candidates(self, kind: str, most: int) -> tuple[list[Record], int]:
        """Records of one kind, the most pertinent first, and how many older ones were not read."""
        if self.is_everything:
            return self._newest(kind, most)
        index = self._index
        anchored, unread = self._anchored(kind, most)
        # A dead end often has no anchor, since its code is gone. Its session's files place it.
        beside = records_where(
            index,
            f"r.run IN {EACH} AND +r.kind = ? AND {field('anchors')} IS NULL ORDER BY r.time DESC",
            [each(self._path_runs), kind],
        )
        alike = {record.id for record in self._alike}
        anchored.sort(key=lambda record: record.id not in alike)
        groups = (self._of_task, anchored, self._moved, self._alike, beside)
        listed = {record.id: record for group in groups for record in group if record.kind == kind}
        if kind in ("question", "risk"):
            answered = f"SELECT r.id FROM records r WHERE r.id IN {EACH} AND NOT {UNANSWERED}"
            for (key,) in index.query(answered, [each(listed)]):
                del listed[key]
        return list(listed.values()), unread

    def _newest(self, kind: str, most: int) -> tuple[list[Record], int]:
        newest = f"r.kind = ? AND {UNANSWERED} ORDER BY r.time DESC LIMIT ?"
        found = records_where(self._index, newest, [kind, most])
        oldest = sortable(found[-1].time) if len(found) == most else ""
        older = "SELECT count(*) FROM entries WHERE kind = ? AND time < ?"
        found.sort(key=lambda record: record.branch != self._memo.branch)
        return found, self._index.query(older, [kind, oldest])[0][0]

    def _anchored(self, kind: str, most: int) -> tuple[list[Record], int]:
        on_files, given = f"FROM paths WHERE path IN {EACH} AND kind = ?", [each(self.files), kind]
        newest = f"r.n IN (SELECT DISTINCT n {on_files}) AND {UNANSWERED} ORDER BY r.n DESC LIMIT ?"
        found, unread = records_where(self._index, newest, [*given, most]), 0
        if len(found) == most:
            older = f"SELECT count(*) {on_files} AND n < (SELECT n FROM entries WHERE id = ?)"
            ((unread,),) = self._index.query(older, [*given, found[-1].id])
        return sorted(found, key=lambda record: record.time, reverse=True), unread

    def handoffs(self) -> Iterator[tuple[str, list[Record]]]:
        """Debriefs by task, then branch, then paths; the newest first within each."""
        moves = self.task.moves if self.task else []
        yield (
            "task",
            debriefs_of(self._index, {record.run for record in (*self._of_task, *moves)}),
        )
        if not self.task:
            yield "task", [record for record in self._alike if record.kind == "debrief"]
        on_files = debriefs_of(self._index, self._path_runs)
        if branch := self._memo.branch:
            found = debriefs_on_branch(self._index, branch)
            both = {record.id for record in on_files}
            yield "branch", sorted(found, key=lambda record: record.id not in both)
        yield "paths", on_files
        if self.is_everything:
            latest = "r.kind = 'debrief' ORDER BY r.time DESC LIMIT 5"
            yield "time", records_where(self._index, latest)

    def _task(self, about: str) -> Task | None:
        found = tasks_named(self._index, about) if about else []
        if len(about) < _SHORTEST_ID:
            found = [task for task in found if not task.id.startswith(about.lower())]
        return load_tasks(self._index, found[-1:])[0] if found else None

    def _like(self, text: str, progress: Progress) -> list[Record]:
        if not text:
            return []
        from agentgit.index.word_search import best_matches

        scores = best_matches(self._index, text, Filter(kinds=(*KINDS, "debrief")), 30, progress)
        least = _HALF_AS_GOOD * max(scores.values(), default=0)
        return in_given_order(self._index, [key for key in scores if scores[key] >= least])

    def _files(self) -> tuple[list[str], list[Record]]:
        """The files under the paths, with their former names; and records whose code moved in."""
        # Each step jumps to the next name, so a folder costs its files and not its records.
        inside = """WITH RECURSIVE file(path) AS (SELECT ?1 || '/' UNION ALL
            SELECT (SELECT min(path) FROM paths WHERE path > file.path AND path < ?1 || '0')
            FROM file WHERE path IS NOT NULL) SELECT path FROM file WHERE path > ?1 || '/'"""
        names = [printable(path) for path in self.paths]
        names += [name for path in list(names) for (name,) in self._index.query(inside, [path])]
        top, moved = self._memo.repo.root or "", []
        files = [path for path in self.paths if os.path.isfile(os.path.join(top, path))]
        for path in files[:_MOST_TRACED_FILES]:
            former, ids = past_of(self._memo, path, KINDS)
            self.traced += former
            moved += ids
        return list(dict.fromkeys(names + self.traced)), records_by_id(self._index, moved)[::-1]

    def _runs_on_files(self) -> list[str]:
        newest = (
            f"SELECT n FROM paths WHERE path IN {EACH} AND {ANY_KIND} ORDER BY n DESC LIMIT 200"
        )
        sql = f"""SELECT run FROM records WHERE n IN ({newest}) AND run != ''
            GROUP BY run ORDER BY max(time) DESC LIMIT {_RECENT_RUNS}"""
        return [run for (run,) in self._index.query(sql, [each(self.files)])]
