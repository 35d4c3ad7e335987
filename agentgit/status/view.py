"""The records and the code at one revision: what every status is judged against."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Self

from agentgit import tracking
from agentgit.anchors.line_hashes import digest, line_key, split_lines
from agentgit.errors import AgentGitError
from agentgit.git.file_edits import uncommitted_paths
from agentgit.git.history import ignored_revisions
from agentgit.git.reachability import branch_tips
from agentgit.index.index import Index
from agentgit.model.ids import CommitId, RepoPath
from agentgit.model.record import Record
from agentgit.status.status_cache import StatusCache
from agentgit.tracking.revision import STAGED, WORKTREE, Revision

MAX_UNCOMMITTED_FILES = 500  # that are searched for code which has moved
_MISSING = "missing"  # in place of a digest


class RevisionView:
    """Use it in a `with` block, which saves what was worked out. It lasts for one question.

    With no `revision` it shows the working files, or HEAD in a bare repository. Records that
    `admits` turns down end nothing, as when a question is asked about an earlier day.
    """

    def __init__(
        self,
        index: Index,
        revision: Revision | None = None,
        admits: Callable[[Record], bool] | None = None,
    ) -> None:
        self.index = index
        self.repo = index.workspace.repo
        head, branch = self.repo.head()
        if revision is None and index.workspace.unsaved:
            revision = Revision.as_if_saved(self.repo, index.workspace.unsaved)
        self.revision = revision or Revision(head, WORKTREE if self.repo.root else None)
        self.commit = self.revision.commit
        self.branch = branch if self.commit == head else None
        self.admits = admits or (lambda _: True)
        self._digests: dict[RepoPath, str] = {}
        self._line_keys: dict[RepoPath, list[str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None and "known" in vars(self):
            self.known.save()

    @cached_property
    def tracer(self) -> "tracking.tracer.Tracer":
        # Imported late: it is a sixth of start-up, and many questions follow no code.
        from agentgit.tracking.tracer import Tracer

        return Tracer(self.index, self.revision)

    @cached_property
    def known(self) -> StatusCache:
        """Answers from earlier questions, on which nothing that has happened since can bear."""
        key = (
            self.commit,
            self.branch,
            digest(os.fsencode(repr(self.branch_tips))),  # a fetch brings commits that records name
            _modified_at(os.path.join(self.repo.git_dir, "FETCH_HEAD")),
            self.history_key,
        )
        return StatusCache(self.index, f"{self.revision.overlay} {self.repo.git_dir}", key)

    @cached_property
    def history_key(self) -> tuple[int, list[CommitId]]:
        """Changes when the same commits would read otherwise, as after a clone is deepened."""
        shallow = _modified_at(os.path.join(self.repo.common_dir, "shallow"))
        return shallow, sorted(ignored_revisions(self.repo))

    @cached_property
    def branch_tips(self) -> dict[str, list[CommitId]]:
        return branch_tips(self.repo)

    @cached_property
    def uncommitted_paths(self) -> list[RepoPath]:
        """The files that may differ from the commit's."""
        if self.revision.overlay == WORKTREE:
            unsaved = [file.path for file in self.revision.unsaved]
            paths = dict.fromkeys([*unsaved, *uncommitted_paths(self.repo)])
            return list(paths)[:MAX_UNCOMMITTED_FILES]
        if self.revision.overlay == STAGED:
            changes = self.revision.uncommitted(self.repo)
            return [change.new for change in changes if change.new][:MAX_UNCOMMITTED_FILES]
        return []

    @cached_property
    def uncommitted_digest(self) -> str:
        """Changes when any uncommitted file does."""
        files = [(path, self.file_digest(path)) for path in self.uncommitted_paths]
        return digest(ascii(files).encode())

    def is_unchanged(self, file_digests: dict[RepoPath, str], uncommitted_digest: str) -> bool:
        """Whether the files that an earlier answer read are as they were.

        `uncommitted_digest` is empty for an answer that did not search the uncommitted files.
        """
        if any(self.file_digest(path) != then for path, then in file_digests.items()):
            return False
        return not uncommitted_digest or uncommitted_digest == self.uncommitted_digest

    def file_digest(self, path: RepoPath) -> str:
        """Changes when the file does."""
        if path not in self._digests:
            content = self.read(path)
            self._digests[path] = _MISSING if content is None else digest(content, 16)
        return self._digests[path]

    def has_file(self, path: RepoPath) -> bool:
        """Whether `read` gives its content."""
        return self.file_digest(path) != _MISSING

    def read(self, path: RepoPath) -> bytes | None:
        """A file's content; None if it is missing, unreadable or too large to follow."""
        try:
            return self.revision.read(self.repo, path)
        except (AgentGitError, OSError):
            return None

    def line_keys(self, path: RepoPath) -> list[str]:
        """The hashes by which anchors know a file's lines, in order, without the blank lines."""
        if path not in self._line_keys:
            lines = split_lines(self.read(path) or b"") or []
            self._line_keys[path] = [key for key in map(line_key, lines) if key]
        return self._line_keys[path]


def _modified_at(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0
