"""What a checkout is working on, by which a brief that names no file is ranked."""

from agentgit.git.commit_listing import paths_changed_by
from agentgit.git.file_edits import edits_between
from agentgit.git.fork_point import ForkPointSearch
from agentgit.git.reachability import recent_commits
from agentgit.model.ids import RepoPath
from agentgit.model.record import Record
from agentgit.status.view import RevisionView

# How far a record is from the work.
ON_THIS_BRANCH = 0
IN_RECENT_COMMITS = 1
ELSEWHERE = 2

_RECENT_COMMITS = 3
_SWEEPING = 30  # files; a commit with more, as a formatter's or a first one, points at none
_MOST_FILES = 1000


class CurrentWork:
    """The files that are uncommitted or that the branch changed, and those of the last commits."""

    def __init__(self, view: RevisionView) -> None:
        repo = view.repo
        changed = list(view.uncommitted_paths)
        self._branch = None  # stays so on the trunk, where a branch's name says nothing
        self._recent: set[RepoPath] = set()
        if view.commit:
            if fork_point := ForkPointSearch(repo).result():
                self._branch = view.branch
                changed += [edit.path for edit in edits_between(repo, fork_point, view.commit)]
            for commit in recent_commits(repo, view.commit, _RECENT_COMMITS):
                if len(paths := paths_changed_by(repo, [commit])) <= _SWEEPING:
                    self._recent |= paths
        self._changed = set(changed[:_MOST_FILES])
        self.files = sorted(self._changed | self._recent)

    def distance(self, record: Record) -> int:
        if record.branch == self._branch or not self._changed.isdisjoint(record.paths):
            return ON_THIS_BRANCH
        return ELSEWHERE if self._recent.isdisjoint(record.paths) else IN_RECENT_COMMITS

    def share_touched(self, record: Record) -> float:
        """A record about fifty files meets any work, and says less than one about this file."""
        touched = [path for path in record.paths if path in self._changed or path in self._recent]
        return len(touched) / max(1, len(record.paths))
