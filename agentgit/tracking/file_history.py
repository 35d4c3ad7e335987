"""Reading one file's history from git. What was read earlier is not read again."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.anchors.line_hashes import DISTINCTIVE_LENGTH, split_lines
from agentgit.git.history import Change, Hunk
from agentgit.git.objects import read_blob
from agentgit.model.ids import CommitId, RepoPath, printable
from agentgit.tracking.ancestry import Ancestry, WriterCommits
from agentgit.tracking.line_history import LineHistory, Successors


class SavedHistory(NamedTuple):
    """A file's history in types that can be cached."""

    cutoff: CommitId | None
    # Each committed version: its commit, the file's path there, its diff, and its successors.
    versions: list[tuple[CommitId, RepoPath, Sequence[Hunk], Successors | None]]
    last_lines: bytes  # an array of the ids of the newest version's lines, committed or not
    last_keys: str  # with a space between each two


class FileHistory:
    """The history of a file whose content is now `content`.

    With a `cutoff`, the file as of that commit is its first version. `earlier` is what `saved`
    gave for this path, at any revision.
    """

    def __init__(
        self,
        ancestry: Ancestry,
        path: RepoPath,
        committed_path: RepoPath | None,
        content: list[bytes],
        cutoff: CommitId | None,
        earlier: SavedHistory | None,
    ) -> None:
        self._ancestry = ancestry
        self._paths: list[RepoPath] = []  # in each committed version
        self.cutoff = cutoff
        self.lines = LineHistory(path)
        self.shared_versions = 0  # how many it has in common with `earlier`
        if committed_path:
            self._read(committed_path, earlier if earlier and earlier.cutoff == cutoff else None)
        if not self._paths or self.lines.versions[1].commit != cutoff:
            self.cutoff = None  # the file is younger than that, so this is all of it
        self.names = {RepoPath(printable(name)) for name in (path, *self._paths)}
        self.lines.add_content(None, content)

    def saved(self) -> SavedHistory:
        versions = [
            (version.commit, path, version.hunks, version.successors)
            for version, path in zip(self.lines.versions[1:], self._paths, strict=False)
            if version.commit
        ]
        last_lines = self.lines.versions[-1].lines
        last_keys = " ".join(self.lines.keys(last_lines))
        return SavedHistory(self.cutoff, versions, last_lines.tobytes(), last_keys)

    def distinctive_keys(self) -> list[str]:
        """The keys of all the long lines that the file has ever had."""
        weight = self.lines.weight
        return [
            key
            for key, each in self.lines.symbol_of_key.items()
            if weight[each] >= DISTINCTIVE_LENGTH
        ]

    def reaches(self, forks: WriterCommits) -> bool:
        """Whether it goes back far enough to place a record with these forks."""
        if self.cutoff is None:
            return True
        if forks.oldest is None:
            return False
        age = self._ancestry.position
        return (age(forks.oldest) or 0) >= (age(self.cutoff) or 0)

    def line_commits(self, blamed: Sequence[CommitId | None]) -> list[CommitId | None]:
        """Each line's commit, given git's answer for the committed file."""
        history = self.lines
        committed = history.versions[len(self._paths)].lines
        if len(blamed) != len(committed):  # git counts the lines of UTF-16 by its bytes
            blamed = [history.versions[history.added_in[line]].commit for line in committed]
        commit_of: list[CommitId | None] = [None] * len(history.text)
        for line, commit in zip(committed, blamed, strict=True):
            commit_of[line] = commit
        return [commit_of[line] for line in history.versions[-1].lines]

    def _read(self, path: RepoPath, earlier: SavedHistory | None) -> None:
        for change in self._replay(path, earlier):
            if change.hunks is None:
                data = read_blob(self._ancestry.repo, f"{change.commit}:{change.path}")
                self.lines.add_content(change.commit, split_lines(data or b"") or [])
            else:
                self.lines.add_diff(change.commit, change.hunks)
            self._paths.append(change.path)

    def _replay(self, path: RepoPath, earlier: SavedHistory | None) -> list[Change]:
        """Take over the saved versions that are still in the history. Returns the changes left."""
        known = list(earlier.versions) if earlier else []
        while known:
            last_commit, last_path, _, _ = known[-1]
            if self._ancestry.position(last_commit) is not None:
                break
            known.pop()  # it was rewritten, or is on another branch
        else:
            return self._changes(path, self.cutoff)
        changes = self._changes(path, last_commit)
        if changes[0] == Change(last_commit, last_path, None):
            for commit, name, hunks, successors in known:
                self.lines.add_diff(commit, hunks, successors)
                self._paths.append(name)
            self.shared_versions = len(known)
            return changes[1:]
        if changes[0].commit == last_commit:  # another file has since taken the name
            return self._changes(path, self.cutoff)
        return changes

    def _changes(self, path: RepoPath, since: CommitId | None) -> list[Change]:
        files = self._ancestry.files
        return files.changes(path, since) if files else []
