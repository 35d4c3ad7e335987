"""The records that a document is built from: all, or one task's, now or as of a commit."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, find_task, records_by_id, records_where, select
from agentgit.model.record import Record
from agentgit.model.times import stamp
from agentgit.planning.tasks import Task, journal_of, load_tasks
from agentgit.recall.brief_scope import debriefs_of
from agentgit.status.links import RELATIONS, Web
from agentgit.status.status import Assessor, Standing

DEFAULT_MOST = 200


class Selection:
    """Each list is oldest first, and holds the newest `most` at most."""

    def __init__(self, index: Index, task: str | None, as_of: str | None, most: int) -> None:
        self._index, self._most = index, most
        repo = self._repo = index.workspace.repo
        self.commit = repo.commit(as_of) if as_of is not None else None
        self._until = None
        if self.commit:
            made = repo.git("rev-list", "-1", "--timestamp", self.commit, "--").text.split()[0]
            self._until = stamp(int(made))
        self.assessor = Assessor(index, self.commit, admits=self._existed)
        self._left_out: dict[tuple[str, ...], int] = {}
        self.task: Task | None = None
        if task is not None:
            if not self._existed(record := find_task(index, task)):
                raise AgentGitError(f"task {record.short_id} came after {as_of}; drop --as-of")
            (self.task,) = load_tasks(index, [record], self._existed)

    @property
    def left_out(self) -> int:
        return sum(self._left_out.values())

    def standing(self, *kinds: str, tag: str = "", most: int | None = None) -> list[Standing]:
        found = self.assessor.by_links(self._newest(kinds, tag, most))
        return self._judged([standing for standing in found if not standing.ended])

    def ended(self, kind: str) -> list[Standing]:
        """A record that was only confirmed lives on in its confirmation."""
        records = self._newest((kind,))
        web = Web(self._index, records, ("confirms",), self._existed)
        found = self.assessor.by_links([r for r in records if not web.later(r.id, "confirms")])
        return [standing for standing in found if standing.ended]

    def unanswered(self, kind: str) -> list[Standing]:
        found = self.standing(kind)
        web = Web(self._index, (s.record for s in found), ("answers",), self._existed)
        return [standing for standing in found if not web.later(standing.record.id, "answers")]

    def answers(self) -> list[Standing]:
        questions = self._newest(("question",))
        web = Web(self._index, questions, ("answers",), self._existed)
        found = self.named(key for record in questions for key in web.later(record.id, "answers"))
        return [standing for standing in found if not standing.ended]

    def named(self, ids: Iterable[str]) -> list[Standing]:
        records = records_by_id(self._index, ids) if ids else []
        return self._judged(self.assessor.by_links(records)) if records else []

    def tasks(self) -> list[Task]:
        found = load_tasks(self._index, self._newest(("task",)), self._existed)
        return [task for task in found if task.status != "dropped"]

    def debrief(self) -> Standing | None:
        """The task's last, or else the last from work that is merged here."""
        if self.task:
            runs = {record.run for record in journal_of(self._index, self.task)}
            found = debriefs_of(self._index, runs)
        else:
            newest = "r.kind = 'debrief' AND r.time < ? ORDER BY r.time DESC LIMIT 20"
            found = records_where(self._index, newest, [self._until or "9"])
        standings = self.assessor.by_links(list(filter(self._existed, found)))
        standings = self._judged([standing for standing in standings if not standing.ended])
        return min(standings, key=lambda s: not (s.merged or self.task), default=None)

    def _judged(self, standings: list[Standing]) -> list[Standing]:
        self.assessor.merges.prepare(standing.record for standing in standings)
        for standing in standings:
            if not standing.ended:
                self.assessor.by_code(standing)
        return standings

    def _newest(
        self, kinds: tuple[str, ...], tag: str = "", most: int | None = None
    ) -> list[Record]:
        wanted = Filter(kinds, tags=[tag] if tag else [], until=self._until, ids=self._of_task)
        where, values = wanted.where()
        found = select(self._index, wanted, most or self._most)
        ((total,),) = self._index.query(f"SELECT count(*) FROM records r WHERE {where}", values)
        self._left_out[kinds] = total - len(found)
        return list(filter(self._existed, reversed(found)))

    @cached_property
    def _of_task(self) -> set[str] | None:
        """The task, its journal, what those rest on, and what answered or replaced them."""
        if not self.task:
            return None
        own = [self.task.record, *journal_of(self._index, self.task)]
        needed = (key for record in own for key in record.links.get("depends_on", ()))
        seeds = own + records_by_id(self._index, needed)
        others = [how for how in RELATIONS if how != "depends_on"]
        return set(Web(self._index, seeds, others, self._existed).records)

    def _existed(self, record: Record) -> bool:
        """Whether it was written before the commit was made. Git's clock counts whole seconds."""
        written, head = record.time[:19] + "Z", record.head
        if not self.commit or written != self._until:
            return written < (self._until or "9")
        return not (head.isalnum() and self._repo.is_ancestor(self.commit, head))
