"""The state of the code that a question is asked about."""

from __future__ import annotations

import os
from typing import NamedTuple

from agentgit.anchors.line_hashes import line_key, split_lines
from agentgit.errors import AgentGitError
from agentgit.git.history import FileChange, changed_files, empty_tree
from agentgit.git.objects import look_up, read_blob
from agentgit.git.repo import Repo

MAX_BLAMED_BYTES = 32 << 20
WORKTREE, STAGED = "worktree", "staged"


class Revision(NamedTuple):
    """A commit, alone or under the `overlay` of the worktree or the staging area."""

    commit: str | None  # None before the first commit
    overlay: str | None = None

    @classmethod
    def named(cls, repo: Repo, name: str | None = None) -> Revision:
        """With no name, the working files; in a bare repository, HEAD."""
        if name is not None or repo.root is None:
            return cls(repo.commit(name or "HEAD"))
        return cls(repo.resolve("HEAD"), WORKTREE)

    def read(self, repo: Repo, path: str) -> bytes | None:
        """The file's content; None if there is no such file."""
        if self.overlay == WORKTREE:
            data = _read_working_file(repo.worktree(), path)
        elif self.overlay == STAGED:
            data = read_blob(repo, f":0:{path}") if _is_plain(path) else None
        else:
            data = read_blob(repo, f"{self.commit}:{path}") if _is_plain(path) else None
        if data is not None and len(data) > MAX_BLAMED_BYTES:
            raise AgentGitError(f"{path} is over 32 MiB, the limit for blame; use `git blame`")
        return data

    def uncommitted(self, repo: Repo) -> list[FileChange]:
        if not self.overlay:
            return []
        staged = ["--cached"] if self.overlay == STAGED else []
        return changed_files(repo, *staged, self.commit or empty_tree(repo))

    def committed_path(self, repo: Repo, path: str) -> str | None:
        """The path in the commit of a file that is here. An uncommitted rename makes it differ."""
        if not self.commit:
            return None
        if not self.overlay or _is_file_in(repo, self.commit, path):
            return path
        return next((c.old for c in self.uncommitted(repo) if c.new == path), None)

    def last_change(self, repo: Repo, path: str) -> str:
        """The last commit along first parents to add, change or remove `path`, if any."""
        return repo.git("rev-list", "-1", "--first-parent", self.commit or "", "--", path).text


def ends_of(repo: Repo, commits: str) -> tuple[Revision, Revision]:
    """Before and after `A..B` (from where B left A, as a pull request shows it), or one commit."""
    if ".." not in commits:
        commit = repo.commit(commits)
        return Revision(repo.resolve(f"{commit}^")), Revision(commit)
    old, new = (repo.commit(end or "HEAD") for end in commits.replace("...", "..").split("..", 1))
    return Revision(repo.git("merge-base", old, new, check=False).text or old), Revision(new)


def keys_in(repo: Repo, revision: Revision, path: str) -> set[str]:
    """The hashes of a file's lines; none for one that is missing, binary or too large."""
    try:
        return set(map(line_key, split_lines(revision.read(repo, path) or b"") or []))
    except AgentGitError:
        return set()


def _is_file_in(repo: Repo, commit: str, path: str) -> bool:
    if "\n" in path:  # cat-file cannot be asked about such a name
        return bool(repo.git("ls-tree", commit, "--", path).out)
    blob, folder = look_up(repo, [f"{commit}:{path}", f"{commit}:{path}/"])
    return bool(blob and not folder)


def _is_plain(path: str) -> bool:
    """A path may come from a stranger's record, and must not lead out of the repository."""
    parts = path.lower().split("/")
    return "\0" not in path and not {"", ".", "..", ".git"}.intersection(parts)


def _read_working_file(root: str, path: str) -> bytes | None:
    if not _is_plain(path):
        return None
    file = os.path.join(root, path)
    if os.path.realpath(os.path.dirname(file)) != os.path.dirname(file):
        return None
    if os.path.islink(file):
        return os.fsencode(os.readlink(file))
    if not os.path.isfile(file):
        return None
    with open(file, "rb") as opened:
        return opened.read(MAX_BLAMED_BYTES + 1)
