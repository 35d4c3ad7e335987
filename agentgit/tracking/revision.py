"""The state of the code that a question is asked about."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from agentgit.anchors.line_hashes import remembered_line_key, split_lines
from agentgit.errors import AgentGitError
from agentgit.git.history import FileChange, has_file, last_change, uncommitted_changes
from agentgit.git.objects import read_blob
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath

MAX_BLAMED_BYTES = 32 << 20
WORKTREE = "worktree"
STAGED = "staged"


class UnsavedFile(NamedTuple):
    """Content that stands in for a working file, as an editor's buffer does."""

    path: RepoPath
    content: bytes


class Revision(NamedTuple):
    """A commit, alone or under the `overlay` of the worktree or the staging area."""

    commit: CommitId | None  # None before the first commit
    overlay: str | None = None
    # Only over the worktree. Caches tell files by their content, so they need not know of these.
    unsaved: tuple[UnsavedFile, ...] = ()

    @classmethod
    def named(cls, repo: Repo, name: str | None = None) -> "Revision":
        """The revision of that name. With none, the working files; in a bare repository, HEAD."""
        if name is not None or repo.root is None:
            return cls(repo.commit(name or "HEAD"))
        return cls(repo.resolve("HEAD"), WORKTREE)

    @classmethod
    def as_if_saved(cls, repo: Repo, contents: Mapping[RepoPath, bytes]) -> "Revision":
        """The working files, as they would be with `contents` written over them."""
        root = repo.worktree()
        unsaved = []
        for path, content in sorted(contents.items()):
            saved = _read_working_file(root, path)
            # By lines, since an editor hands over its text without the file's encoding.
            if saved is None or split_lines(saved) != split_lines(content):
                unsaved.append(UnsavedFile(path, content))
        return cls(repo.resolve("HEAD"), WORKTREE, tuple(unsaved))

    def read(self, repo: Repo, path: RepoPath) -> bytes | None:
        """The file's content; None if there is no such file."""
        if not _stays_inside(path):
            return None
        if self.overlay == WORKTREE:
            data = dict(self.unsaved).get(path)
            if data is None:
                data = _read_working_file(repo.worktree(), path)
        elif self.overlay == STAGED:
            data = read_blob(repo, f":0:{path}")
        else:
            data = read_blob(repo, f"{self.commit}:{path}")
        if data is not None and len(data) > MAX_BLAMED_BYTES:
            raise AgentGitError(f"{path} is over 32 MiB, the limit for blame; use `git blame`")
        return data

    def uncommitted(self, repo: Repo) -> list[FileChange]:
        """The files in which the overlay differs from the commit, as git sees them on disk."""
        if not self.overlay:
            return []
        return uncommitted_changes(repo, self.commit, only_staged=self.overlay == STAGED)

    def committed_path(self, repo: Repo, path: RepoPath) -> RepoPath | None:
        """The path in the commit of a file that is here. An uncommitted rename makes it differ."""
        if not self.commit:
            return None
        if not self.overlay or has_file(repo, self.commit, path):
            return path
        return next((change.old for change in self.uncommitted(repo) if change.new == path), None)

    def last_change(self, repo: Repo, path: RepoPath) -> CommitId | None:
        """The last commit along first parents to add, change or remove `path`, if any."""
        return last_change(repo, self.commit, path) if self.commit else None


def ends_of(repo: Repo, commits: str) -> tuple[Revision, Revision]:
    """Before and after `A..B` (from where B left A, as a pull request shows it), or one commit."""
    if ".." not in commits:
        commit = repo.commit(commits)
        return Revision(repo.resolve(f"{commit}^")), Revision(commit)
    old_name, _, new_name = commits.replace("...", "..").partition("..")
    old = repo.commit(old_name or "HEAD")
    new = repo.commit(new_name or "HEAD")
    return Revision(repo.merge_base(old, new) or old), Revision(new)


def keys_in(repo: Repo, revision: Revision, path: RepoPath) -> set[str]:
    """The hashes of a file's lines; none for one that is missing, binary or too large."""
    try:
        data = revision.read(repo, path)
    except AgentGitError:
        return set()
    return set(map(remembered_line_key, split_lines(data or b"") or []))


def _stays_inside(path: RepoPath) -> bool:
    """A path may come from a stranger's record, and must not lead out of the repository."""
    parts = path.lower().split("/")
    return "\0" not in path and not {"", ".", "..", ".git"}.intersection(parts)


def _read_working_file(root: str, path: RepoPath) -> bytes | None:
    file = os.path.join(root, path)
    if os.path.realpath(os.path.dirname(file)) != os.path.dirname(file):
        return None  # a folder on the way is a symbolic link
    if os.path.islink(file):
        return os.fsencode(os.readlink(file))
    if not os.path.isfile(file):
        return None
    with open(file, "rb") as opened:
        return opened.read(MAX_BLAMED_BYTES + 1)
