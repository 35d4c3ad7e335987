"""Tells the lines that a shell command wrote from those that only came while it ran.

A line is the command's only if it is new to the file and also to every *source*: each version of
that file which git could have brought, by a checkout, pull, merge, rebase, reset or stash.

If another session's call may have changed the file meanwhile, the commands' words must tell whose
the lines are. Where they do not, nobody is credited.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from agentgit.anchors.line_hashes import split_lines, without_spacing
from agentgit.authorship import edit_log
from agentgit.authorship.edit_watch import log_edit
from agentgit.authorship.file_copies import file_version, read_copy
from agentgit.authorship.hook_state import HookState
from agentgit.authorship.own_changes import added_lines, lines_spelt_out, without_lines
from agentgit.authorship.rival_calls import Rival, rivals_since
from agentgit.authorship.working_files import MAX_FILE_BYTES, read_text_file
from agentgit.git.ignored_files import not_ignored
from agentgit.git.objects import look_up, read_blobs
from agentgit.git.raw_diff import changed_between
from agentgit.git.repo import Head
from agentgit.git.worktree_state import ReflogEntry, is_new_commit
from agentgit.model.ids import BlobId, CommitId, RepoPath
from agentgit.shell.command_hints import Hints

MAX_FILES = 1000  # that are credited to one command
_MAX_NAMED_REVISIONS = 20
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
        self._names = set(file_names(hints))
        self._rivals: list[Rival] = []
        self._lines_of_others: dict[RepoPath, set[bytes]] = {}

    def log_edits(self, touched: list[RepoPath]) -> None:
        """Logs its lines in each commit that it made, and then in the `touched` working files."""
        # In this order, whoever has written to a file is either a rival or in the log.
        versions = {path: file_version(self._state.root, path) for path in touched}
        self._rivals = rivals_since(self._state, self._start.time)
        self._lines_of_others = self._lines_that_others_wrote()

        parent = self._start.head
        sources = [parent, *self._start.stashes, *self._named_commits()]
        for move in self._moves:
            if is_new_commit(move.message):
                paths = self._creditable(self._changed_paths(parent, move.commit))
                self._log(paths, self._contents_at(move.commit, paths), sources, parent)
            sources.append(move.commit)
            parent = move.commit

        paths = self._creditable(touched)
        contents = (self._read_if_unchanged(path, versions[path]) for path in paths)
        self._log(paths, contents, [*sources, self._head.commit], self._head.commit)

    def _read_if_unchanged(self, path: RepoPath, version: str) -> bytes | None:
        content = read_text_file(self._state.root, path)
        return content if file_version(self._state.root, path) == version else None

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
            without_command = self._without_own_changes(path, old, new, versions - {old, b""})
            if without_command is not None:
                log_edit(self._state, path, without_command, new, head)

    def _without_own_changes(
        self, path: RepoPath, old: bytes, new: bytes, sources: set[bytes]
    ) -> bytes | None:
        """Returns `new` as it would be without the command's own changes; None if it made none."""
        lines = split_lines(new) or []
        own = _own_lines(lines, sources, self._lines_of_others.get(path, set()))
        rivals = [rival for rival in self._rivals if rival.may_have_changed(path)]
        if not rivals:
            return without_lines(old, new, own)
        own &= added_lines(split_lines(old) or [], lines)
        spelt_out = own & lines_spelt_out(self._hints.text, lines)
        name = os.path.basename(path)
        alone_names_it = name in self._names and not any(name in rival.names for rival in rivals)
        if alone_names_it and not spelt_out:
            return without_lines(old, new, own)
        return without_lines(old, new, spelt_out, with_deletions=False)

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
        """Leaves out ignored files, and those that only another session's running command names."""
        running = [rival for rival in self._rivals if rival.paths is None]
        theirs = {name for rival in running for name in rival.names} - self._names
        kept = [path for path in dict.fromkeys(paths) if os.path.basename(path) not in theirs]
        return not_ignored(self._repo, kept[:MAX_FILES])

    def _lines_that_others_wrote(self) -> dict[RepoPath, set[bytes]]:
        """Returns what other sessions added to each file while the command ran."""
        written: dict[RepoPath, set[bytes]] = {}
        for entry in edit_log.entries(self._state.workspace):
            if entry.time_ns < self._start.time or entry.session_key == self._state.session_key:
                continue
            if edit := entry.read():
                new = split_lines(edit.new) or []
                added = added_lines(split_lines(edit.old) or [], new)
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


def _own_lines(lines: list[bytes], sources: set[bytes], lines_of_others: set[bytes]) -> set[int]:
    """Returns the indexes of the lines that neither git nor another session can have brought."""
    own = {index for index, line in enumerate(lines) if line not in lines_of_others}
    if any(line.startswith(_CONFLICT_MARKERS) for line in lines):
        markers = (*_CONFLICT_MARKERS, _CONFLICT_DIVIDER)
        own = {index for index in own if not lines[index].startswith(markers)}
    bare_lines = [without_spacing(line) for line in lines]
    for source in sources:
        bare_source = [without_spacing(line) for line in split_lines(source) or []]
        own &= added_lines(bare_source, bare_lines)
    return own
