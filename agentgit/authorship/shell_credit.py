"""Tells the lines that a shell command wrote from those that only came while it ran.

A line is the command's only if it is new to the file and also to every *source*: each version of
that file which git could have brought, by a checkout, pull, merge, rebase, reset or stash.
"""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from agentgit.anchors.line_hashes import split_lines, without_spacing
from agentgit.authorship import edit_log
from agentgit.authorship.edit_watch import log_edit
from agentgit.authorship.file_copies import read_copy
from agentgit.authorship.hook_state import CALLS, HookState
from agentgit.authorship.working_files import MAX_FILE_BYTES, read_text_file
from agentgit.git.ignored_files import not_ignored
from agentgit.git.line_diff import changed_ranges
from agentgit.git.objects import look_up, read_blobs
from agentgit.git.raw_diff import changed_between
from agentgit.git.repo import Head
from agentgit.git.worktree_state import ReflogEntry, is_new_commit
from agentgit.model.ids import BlobId, CommitId, RepoPath
from agentgit.shell.command_hints import Hints
from agentgit.system.files import read_state

MAX_FILES = 1000  # that are credited to one command
_MAX_NAMED_REVISIONS = 20
_LONGEST_COMMAND_NS = 600 * 10**9  # one begun earlier was refused, or its client was killed
# What an operation that stopped halfway is bringing in.
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD^", "REBASE_HEAD", "MERGE_AUTOSTASH")
_CONFLICT_MARKERS = (b"<<<<<<< ", b">>>>>>> ", b"||||||| ")
_CONFLICT_DIVIDER = b"======="
_NO_OBJECT = ":"  # a name that git finds nothing under


class CommandStart(NamedTuple):
    """How things stood before a command. It is saved as JSON, under these names."""

    time: int  # in nanoseconds
    head: CommitId | None
    branch: str | None
    moves: list[str]  # the newest lines of HEAD's reflog
    stashes: list[CommitId]
    # For each file that differed from HEAD:
    staged: dict[RepoPath, BlobId | None]
    versions: dict[RepoPath, str]
    copies: dict[RepoPath, str | None]
    names: list[str]  # the `file_names` of the command


def file_names(hints: Hints) -> list[str]:
    """Returns each word of a command that may be a file's name, without its folder."""
    return sorted({os.path.basename(word) for word in hints.words + hints.written})


class FinishedCommand:
    """A command that has just run. `moves` are its entries in HEAD's reflog, oldest first."""

    def __init__(
        self,
        state: HookState,
        hints: Hints,
        start: CommandStart,
        head: Head,
        moves: list[ReflogEntry],
    ) -> None:
        self._state = state
        self._repo = state.workspace.repo
        self._hints = hints
        self._start = start
        self._head = head
        self._moves = moves
        self._lines_of_others = self._lines_that_others_wrote()

    def log_edits(self, touched: list[RepoPath]) -> None:
        """Logs its lines in each commit that it made, and then in the `touched` working files."""
        parent = self._start.head
        sources = [parent, *self._start.stashes, *self._named_commits()]
        for move in self._moves:
            if is_new_commit(move.message):
                paths = self._creditable(self._changed_paths(parent, move.commit))
                self._log(paths, self._contents_at(move.commit, paths), sources, parent)
            sources.append(move.commit)
            parent = move.commit

        paths = self._creditable(touched)
        contents = (read_text_file(self._state.root, path) for path in paths)
        self._log(paths, contents, [*sources, self._head.commit], self._head.commit)

    def _log(
        self,
        paths: list[RepoPath],
        contents: Iterable[bytes | None],
        sources: Sequence[CommitId | None],
        parent: CommitId | None,
    ) -> None:
        """Logs the command's own part in changing each file to its content, on top of `parent`."""
        head = Head(parent, self._head.branch or self._start.branch)
        originals = self._contents_before(paths)
        source_versions = self._source_versions(paths, sources)
        files = zip(paths, originals, contents, source_versions, strict=True)
        for path, old, new, versions in files:
            if old is None or new is None or new == old or new in versions:
                continue
            others = self._lines_of_others.get(path, set())
            without_command = _without_own_changes(old, new, versions - {old, b""}, others)
            if without_command is not None:
                log_edit(self._state, path, without_command, new, head)

    def _named_commits(self) -> list[CommitId]:
        """Returns the commits that the command or git names, but for those that it made."""
        names = [*self._hints.revisions[:_MAX_NAMED_REVISIONS], *_UNFINISHED]
        if "pull" in self._hints.words:
            names.append("FETCH_HEAD")
        found = look_up(self._repo, [f"{name}^{{commit}}" for name in names])
        commits = {CommitId(commit) for commit in found if commit}
        made = [move.commit for move in self._moves if is_new_commit(move.message)]
        if not made:
            return list(commits)
        return [commit for commit in commits if not self._repo.is_ancestor(made[0], commit)]

    def _changed_paths(self, parent: CommitId | None, commit: CommitId) -> list[RepoPath]:
        """Returns the files that differ between two commits. A renamed one has both its names."""
        paths = []
        for file in changed_between(self._repo, parent, commit):
            paths += [RepoPath(file.old_path), RepoPath(file.path)]
        return paths

    def _creditable(self, paths: list[RepoPath]) -> list[RepoPath]:
        """Leaves out ignored files, and those that only another session's command names."""
        theirs = self._names_in_other_commands().difference(file_names(self._hints))
        kept = [path for path in dict.fromkeys(paths) if os.path.basename(path) not in theirs]
        return not_ignored(self._repo, kept[:MAX_FILES])

    def _names_in_other_commands(self) -> set[str]:
        """Returns the `file_names` of the commands that other sessions are running."""
        all_sessions = glob.escape(os.path.dirname(self._state.folder))
        names: set[str] = set()
        for file in glob.glob(os.path.join(all_sessions, "*", CALLS, "*")):
            if file.startswith(self._state.folder):
                continue
            other = read_state(file)  # an edit's has no time
            if self._start.time - other.get("time", 0) < _LONGEST_COMMAND_NS:
                names.update(other["names"])
        return names

    def _lines_that_others_wrote(self) -> dict[RepoPath, set[bytes]]:
        """Returns what other sessions added to each file while the command ran."""
        written: dict[RepoPath, set[bytes]] = {}
        for entry in edit_log.entries(self._state.workspace):
            if entry.time_ns < self._start.time or entry.session_key == self._state.session_key:
                continue
            if edit := entry.read():
                new = split_lines(edit.new) or []
                added = _added_lines(split_lines(edit.old) or [], new)
                written.setdefault(edit.path, set()).update(new[line] for line in added)
        return written

    def _contents_before(self, paths: list[RepoPath]) -> Iterator[bytes | None]:
        """Yields each file as it was when the command began, or None if that is not known."""
        start = self._start
        for path, committed in zip(paths, self._contents_at(start.head, paths), strict=True):
            if path in start.versions:
                yield read_copy(self._state, start.copies.get(path))
            else:
                yield committed

    def _contents_at(
        self, commit: CommitId | None, paths: list[RepoPath]
    ) -> Iterator[bytes | None]:
        """Yields each file in a commit: empty if it is not there, and None if it is too large."""
        names = [f"{commit}:{path}" if commit else _NO_OBJECT for path in paths]
        blobs = look_up(self._repo, names)
        contents = read_blobs(self._repo, [blob for blob in blobs if blob], MAX_FILE_BYTES)
        for blob in blobs:
            yield next(contents) if blob else b""

    def _source_versions(
        self, paths: list[RepoPath], sources: Sequence[CommitId | None]
    ) -> Iterator[set[bytes]]:
        """Yields each file's versions in the commits `sources`, and the one that was staged."""
        commits = list(dict.fromkeys(commit for commit in sources if commit))
        names = []
        for path in paths:
            names.append(self._start.staged.get(path) or _NO_OBJECT)
            names += [f"{commit}:{path}" for commit in commits]
        contents = read_blobs(self._repo, names, MAX_FILE_BYTES)
        for _ in paths:
            versions = islice(contents, 1 + len(commits))
            yield {version for version in versions if version is not None}


def _without_own_changes(
    old: bytes, new: bytes, sources: set[bytes], lines_of_others: set[bytes]
) -> bytes | None:
    """Returns `new` as it would be without the command's own changes; None if it made none."""
    old_lines = split_lines(old)
    new_lines = split_lines(new)
    if old_lines is None or new_lines is None:
        return None
    own = _own_lines(new_lines, sources, lines_of_others)
    lines: list[bytes] = []
    done = 0
    for removed, added in changed_ranges(old_lines, new_lines):
        lines += new_lines[done : added.start]
        if not added or not own.isdisjoint(added):
            lines += old_lines[removed.start : removed.stop]
        lines += [new_lines[line] for line in added if line not in own]
        done = added.stop
    lines += new_lines[done:]
    if lines == new_lines:
        return None
    return b"".join(line + b"\n" for line in lines)


def _own_lines(lines: list[bytes], sources: set[bytes], lines_of_others: set[bytes]) -> set[int]:
    """Returns the indexes of the lines that neither git nor another session can have brought."""
    own = {index for index, line in enumerate(lines) if line not in lines_of_others}
    if any(line.startswith(_CONFLICT_MARKERS) for line in lines):
        markers = (*_CONFLICT_MARKERS, _CONFLICT_DIVIDER)
        own = {index for index in own if not lines[index].startswith(markers)}
    bare_lines = [without_spacing(line) for line in lines]
    for source in sources:
        bare_source = [without_spacing(line) for line in split_lines(source) or []]
        own &= _added_lines(bare_source, bare_lines)
    return own


def _added_lines(old: list[bytes], new: list[bytes]) -> set[int]:
    """Returns the indexes of the lines of `new` that a diff from `old` adds."""
    return {index for _, added in changed_ranges(old, new) for index in added}
