"""The past of many files, for one run of git where `history.py` would take one for each."""

import os
from collections import Counter
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from agentgit.git.blame_by_replay import NAMED_PATCHES, blame_by_replay, patch_header, patches_in
from agentgit.git.history import (
    BlamedFile,
    Change,
    GitBlame,
    creates_file,
    file_changes,
    hunks_of,
    last_change,
    log_entries,
    renames_in,
    start_log,
)
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, RepoPath

_FILES_AT_ONCE = 100  # their patches are in memory together
_BLAMED_ONE_BY_ONE = 3  # of a group. Where the rest are cached, that is less work than its log


class KnownBlame(NamedTuple):
    """Stands in for a `GitBlame` whose answer is already here."""

    blamed: BlamedFile

    def finish(self) -> BlamedFile:
        return self.blamed


class HistoryBatch:
    """Answers as `last_change`, `file_changes` and `GitBlame` do, reading ahead for many files."""

    def __init__(self, repo: Repo, tip: CommitId) -> None:
        self._repo = repo
        self._tip = tip
        self._renames_in = cache(partial(renames_in, repo))
        self._cutoff: CommitId | None = None
        self._group_of: dict[RepoPath, list[RepoPath]] = {}
        # Of the group that was read last. None for a file that must be read by itself.
        self._last_changes: dict[RepoPath, CommitId | None] = {}
        self._changes: dict[RepoPath, list[Change] | None] = {}
        self._blamed: dict[RepoPath, BlamedFile] = {}
        self._blames_asked: Counter[RepoPath] = Counter()  # by a group's first path

    def expect(self, paths: Iterable[RepoPath], cutoff: CommitId | None) -> None:
        """Name the files that will be asked about, in their order."""
        plain = list(filter(_is_never_quoted, paths))
        self._cutoff = cutoff
        self._changes = {}
        self._group_of = {}
        self._blames_asked.clear()
        for first in range(0, len(plain), _FILES_AT_ONCE):
            group = plain[first : first + _FILES_AT_ONCE]
            self._group_of.update(dict.fromkeys(group, group))

    def last_change(self, path: RepoPath) -> CommitId | None:
        if path in self._group_of and path not in self._last_changes:
            self._last_changes = self._read_last_changes(self._group_of[path])
        return self._last_changes.get(path) or last_change(self._repo, self._tip, path)

    def changes(self, path: RepoPath, cutoff: CommitId | None) -> list[Change]:
        if path in self._group_of and cutoff == self._cutoff and cutoff != self._tip:
            if path not in self._changes:
                self._changes = self._read_changes(self._group_of[path])
            if changes := self._changes[path]:
                return changes
        return file_changes(self._repo, self._tip, path, cutoff)

    def start_blame(self, path: RepoPath) -> GitBlame | KnownBlame:
        if group := self._group_of.get(path):
            if self._blames_asked[group[0]] == _BLAMED_ONE_BY_ONE:
                self._blamed = blame_by_replay(self._repo, self._tip, group)
            self._blames_asked[group[0]] += 1
        if path in self._blamed:
            return KnownBlame(self._blamed[path])
        return GitBlame(self._repo, self._tip, path)

    def _read_last_changes(self, paths: list[RepoPath]) -> dict[RepoPath, CommitId | None]:
        found: dict[RepoPath, CommitId | None] = dict.fromkeys(paths)
        names_only = ("--name-status", "--no-renames", "--no-relative", "--no-color")
        process = start_log(self._repo, names_only, self._tip, None, paths)
        for commit, entry in log_entries(process):
            for row in entry.split(b"\n"):
                path = RepoPath(os.fsdecode(row.partition(b"\t")[2]))
                if path in found and not found[path]:
                    found[path] = commit
            if all(found.values()):
                process.stop()
                break
        return found

    def _read_changes(self, paths: list[RepoPath]) -> dict[RepoPath, list[Change] | None]:
        newest_first: dict[RepoPath, list[Change]] = {path: [] for path in paths}
        unfinished = {patch_header(path): path for path in paths}
        renamed = set()
        process = start_log(self._repo, NAMED_PATCHES, self._tip, self._cutoff, paths)
        for commit, entry in log_entries(process):
            # A file that changes its type has two patches, and the second creates it.
            for header, patch in dict(patches_in(entry)).items():
                if path := unfinished.get(header):
                    newest_first[path].append(Change(commit, path, hunks_of(patch)))
                    if creates_file(patch):
                        del unfinished[header]
                        if path in self._renames_in(commit):
                            renamed.add(path)
            if not unfinished:
                process.stop()
                break
        if self._cutoff:
            for path in unfinished.values():
                newest_first[path].append(Change(self._cutoff, path, None))
        return {path: None if path in renamed else newest_first[path][::-1] for path in paths}


def _is_never_quoted(path: RepoPath) -> bool:
    return path.isascii() and path.isprintable() and '"' not in path and "\\" not in path
