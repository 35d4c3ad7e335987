"""What following records' code needs from git and from files' histories, looked up in batches.

One look-up for a thousand records costs little more than one for a single record. So the work on
each record is a generator, which pauses when it needs an answer that is not known yet.
"""

from collections.abc import Generator, Mapping
from functools import partial
from typing import TypeVar

from agentgit.errors import AgentGitError
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.status.moved_code import MovedCode
from agentgit.status.view import RevisionView
from agentgit.tracking.placement import UNCOMMITTED, UNMEASURED, Placement
from agentgit.tracking.revision import Revision

Answer = TypeVar("Answer")
Pausing = Generator[None, None, Answer]  # call it with `yield from`, or give it to `run_all`


class CodeLookups:
    def __init__(self, view: RevisionView) -> None:
        self.view = view
        self.moved = MovedCode(view)
        self._placements: dict[RepoPath, dict[RecordId, Placement | None]] = {}
        self._removals: dict[RepoPath, str | None] = {}
        self._unsaved: set[RepoPath] = set()

        # What the paused work is waiting for.
        self._to_place: dict[RepoPath, list[RecordId]] = {}
        self._to_read: set[CommitId] = set()
        self._to_search: list[Record] = []

    def run_all(self, work: Mapping[RecordId, Pausing[Answer]]) -> dict[RecordId, Answer]:
        """Take each piece of work to its end, answering all that have paused at once."""
        answers = {}
        while work:
            paused = {}
            for key, steps in work.items():
                try:
                    next(steps)
                    paused[key] = steps
                except StopIteration as end:
                    answers[key] = end.value
            work = paused
            self._answer_a_batch()
        while self._unsaved:
            if trace := self.view.tracer.trace(self._unsaved.pop()):
                trace.save()
        return answers

    def placement(self, record: Record, path: RepoPath) -> Pausing[Placement | None]:
        """None if there is no such file, or the record is not about it."""
        placed = self._placements.setdefault(path, {})
        if record.id not in placed:
            self._to_place.setdefault(path, []).append(record.id)
        while record.id not in placed:
            yield
        return placed[record.id]

    def moved_by(self, commit: CommitId, record: Record, path: RepoPath) -> Pausing[list[RepoPath]]:
        """As `MovedCode.moved_by`."""
        if not self.moved.is_known(record, path, commit):
            self._to_read.add(commit)
            yield
        return self.moved.moved_by(commit, record, path)

    def holding_committed(self, record: Record) -> Pausing[list[RepoPath]]:
        """As `MovedCode.holding_committed`."""
        if not self.moved.was_sought(record):
            self._to_search.append(record)
            while self._to_search:
                yield
        return self.moved.holding_committed(record)

    def removal(self, path: RepoPath) -> str | None:
        """The commit that removed a file, or "uncommitted". None if it is here, or never was."""
        if path not in self._removals:
            self._removals[path] = self._find_removal(path)
        return self._removals[path]

    def _answer_a_batch(self) -> None:
        """The cheapest kind first, so that the dearer ones gather more records."""
        if self._to_read:
            self.moved.prepare_commits(self._to_read)
            self._to_read = set()
        elif self._to_place:
            for path, ids in self._to_place.items():
                self._place(path, ids)
            self._to_place = {}
        elif self._to_search:
            self.moved.prepare_search(self._to_search)
            self._to_search = []

    def _place(self, path: RepoPath, ids: list[RecordId]) -> None:
        placed: dict[RecordId, Placement] = {}
        try:
            if trace := self.view.tracer.trace(path):
                placed = trace.place(ids, save=False)
                self._unsaved.add(path)
        except AgentGitError as error:
            cause = str(error).partition(";")[0]
            placed = dict.fromkeys(ids, Placement([], UNMEASURED, cause))
        self._placements[path].update(dict.fromkeys(ids) | placed)

    def _find_removal(self, path: RepoPath) -> str | None:
        view = self.view
        if not view.commit or "\0" in path:
            return None
        try:
            if view.revision.read(view.repo, path) is not None:
                return None
            if Revision(view.commit).read(view.repo, path) is not None:
                return UNCOMMITTED
            last_change = partial(view.revision.last_change, view.repo, path)
            return view.known.of_revision.ask(("removed in", path), last_change)
        except AgentGitError:  # it is too large, or leads out of the repository
            return None
