"""What a placement may depend on besides its own file's history, noted so that it can be checked.

Most placements depend on none of this. Those that do are of anchors that match only in part, or
that were made in another file.
"""

from agentgit.index.index import Index
from agentgit.index.queries import of_runs
from agentgit.model.ids import CommitId, RunId
from agentgit.model.record import ChangeRecord
from agentgit.tracking.ancestry import Ancestry

# The answer to each question that was asked. A question is one of the words below, and for the
# last two, a space and an id.
Facts = dict[str, str]

_BRANCH = "branch"
_TIP = "tip"
_WORKING_FILES = "working-files"
_COMMIT = "commit"
_RUN = "run"


class PlacementDependencies:
    """Answers questions, and notes each one in `consulted`, which the caller may replace."""

    def __init__(self, ancestry: Ancestry, index: Index) -> None:
        self._ancestry = ancestry
        self._index = index
        self._changes: dict[RunId, list[ChangeRecord]] = {}
        self.consulted: Facts = {}

    def branch(self) -> str | None:
        self._note(_BRANCH)
        return self._ancestry.branch

    def merge_base(self, commit: CommitId) -> CommitId | None:
        self._note(f"{_COMMIT} {commit}")
        if self._ancestry.has_commit(commit):
            self._note(_TIP)
        return self._ancestry.merge_base(commit)

    def changes_of(self, run: RunId) -> list[ChangeRecord]:
        """A run's `change` records."""
        self._note(f"{_RUN} {run}")
        changes = self._read_changes(run)
        if changes:
            self._note(_TIP)  # which decides where they are placed
        return changes

    def note_other_files(self, with_uncommitted: bool) -> None:
        """Note that another file was read as it is today."""
        self._note(_WORKING_FILES if with_uncommitted else _TIP)

    def still_hold(self, facts: Facts) -> bool:
        """Whether each question still has that answer. Working files may always have changed."""
        if _WORKING_FILES in facts:
            return False
        questions = (question.partition(" ") for question in facts)
        self._ancestry.queue_presence_checks(
            CommitId(about) for kind, _, about in questions if kind == _COMMIT
        )
        return all(self._answer(question) == answer for question, answer in facts.items())

    def _note(self, question: str) -> None:
        self.consulted[question] = self._answer(question)

    def _answer(self, question: str) -> str:
        kind, _, about = question.partition(" ")
        if kind == _BRANCH:
            return str(self._ancestry.branch)
        if kind == _TIP:
            return str(self._ancestry.tip)
        if kind == _COMMIT:
            return str(self._ancestry.has_commit(CommitId(about)))
        if kind == _RUN:
            return " ".join(change.id for change in self._read_changes(RunId(about)))
        return ""

    def _read_changes(self, run: RunId) -> list[ChangeRecord]:
        if run not in self._changes:
            records = of_runs(self._index, [run])
            self._changes[run] = [each for each in records if isinstance(each, ChangeRecord)]
        return self._changes[run]
