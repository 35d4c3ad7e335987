"""Telling the lines that a shell command wrote from those that came while it ran.

A line is the command's only if it is new to the file and also to every *source*: each version of
that file which git could have brought, by a checkout, pull, merge, rebase, reset or stash.
"""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence

from agentgit.anchors.line_hashes import bare, split_lines
from agentgit.authorship import edit_log
from agentgit.authorship.edit_log import MAX_BYTES
from agentgit.authorship.edit_watch import Watch, not_ignored
from agentgit.authorship.shell_watch import MAX_FILES, Scene, file_names
from agentgit.git.history import changed_files, empty_tree
from agentgit.git.line_diff import changed_ranges
from agentgit.git.objects import look_up, read_blobs
from agentgit.model.record import Json
from agentgit.shell.command_hints import Hints
from agentgit.system.files import read_state

_OWN_WORK = ("commit:", "commit (initial):", "commit (amend):")
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD^", "REBASE_HEAD", "MERGE_AUTOSTASH")
_CONFLICT_MARKS = (b"<<<<<<< ", b">>>>>>> ", b"||||||| ")
_MOST_NAMED = 20
_LONGEST_COMMAND_NS = 600 * 10**9  # one begun earlier was refused, or its client was killed


class Command:
    """One that has just run. `moves` are its entries in HEAD's reflog, oldest first."""

    def __init__(
        self, watch: Watch, hints: Hints, before: Json, after: Scene, moves: list[str]
    ) -> None:
        self._watch, self._repo, self._before, self._after = watch, watch.repo, before, after
        self._hints = hints
        rows = ([*move.split(" ", 2), ""] for move in moves)
        self._moves = [(row[0], row[2].startswith(_OWN_WORK)) for row in rows]
        self._written_by_others = self._others_lines()

    def log_edits(self, changed: list[str]) -> None:
        """`changed` are the files that differ from HEAD, or did, and have been touched."""
        repo, head, stashes = self._repo, self._before["head"], self._before["stashes"]
        sources = [head, *stashes, *self._named()]
        for commit, is_own in self._moves:
            if is_own:
                pairs = changed_files(repo, head or empty_tree(repo), commit)
                paths = self._wanted([path for pair in pairs for path in pair if path])
                self._log(paths, self._in_commit(commit, paths), sources, head)
            sources.append(head := commit)
        paths = self._wanted(changed)
        working = (edit_log.working_file(self._watch.root, path) for path in paths)
        self._log(paths, working, [*sources, self._after.head], self._after.head)

    def _named(self) -> list[str]:
        """The commits that the command or git names, but for those that the command made."""
        names = [*self._hints.revisions[:_MOST_NAMED], *_UNFINISHED]
        if "pull" in self._hints.words:
            names.append("FETCH_HEAD")
        found = set(filter(None, look_up(self._repo, [f"{name}^{{commit}}" for name in names])))
        own = [commit for commit, is_own in self._moves if is_own][:1]
        return [c for c in found if not any(self._repo.is_ancestor(made, c) for made in own)]

    def _wanted(self, paths: list[str]) -> list[str]:
        """Without the files that only another session's running command names."""
        theirs: set[str] = set()
        sessions = glob.escape(os.path.dirname(self._watch.folder))
        for call in glob.glob(os.path.join(sessions, "*", "calls", "*")):
            other = {} if call.startswith(self._watch.folder) else read_state(call)
            if self._before["time"] - other.get("time", 0) < _LONGEST_COMMAND_NS:
                theirs.update(other["names"])
        theirs.difference_update(file_names(self._hints))
        kept = [path for path in dict.fromkeys(paths) if os.path.basename(path) not in theirs]
        return not_ignored(self._repo, kept[:MAX_FILES])

    def _others_lines(self) -> dict[str, set[bytes]]:
        """By file, what other sessions wrote while the command ran."""
        written: dict[str, set[bytes]] = {}
        for entry in edit_log.entries(self._watch.workspace):
            meanwhile = entry.time >= self._before["time"] and entry.owner != self._watch.key
            if meanwhile and (read := entry.read()):
                old, new = (split_lines(data) or [] for data in read[1:])
                added = (new[at] for _, places in changed_ranges(old, new) for at in places)
                written.setdefault(read[0]["path"], set()).update(added)
        return written

    def _in_commit(self, commit: str | None, paths: list[str]) -> Iterator[bytes | None]:
        """Empty for a file that is not there; None for one that is too large."""
        blobs = look_up(self._repo, [f"{commit}:{path}" if commit else ":" for path in paths])
        contents = read_blobs(self._repo, [blob for blob in blobs if blob], MAX_BYTES)
        return (next(contents) if blob else b"" for blob in blobs)

    def _log(
        self,
        paths: list[str],
        contents: Iterator[bytes | None],
        sources: Sequence[str | None],
        head: str | None,
    ) -> None:
        before, commits = self._before, list(dict.fromkeys(filter(None, sources)))
        names = [
            name
            for path in paths
            for name in (before["staged"].get(path) or ":", *(f"{c}:{path}" for c in commits))
        ]
        blobs = read_blobs(self._repo, names, MAX_BYTES)
        committed = self._in_commit(before["head"], paths)
        for path, new, at_head in zip(paths, contents, committed, strict=True):
            brought = {next(blobs) for _ in range(len(commits) + 1)} - {None}
            was_dirty = path in before["versions"]
            old = self._watch.copy(before["copies"].get(path)) if was_dirty else at_head
            if old is None or new is None or new == old or new in brought:
                continue
            others = self._written_by_others.get(path, set())
            rest = _without_own(old, new, [data for data in brought - {old} if data], others)
            if rest is not None:
                self._watch.log(path, rest, new, head, self._after.branch or before["branch"])


def _without_own(old: bytes, new: bytes, sources: list[bytes], others: set[bytes]) -> bytes | None:
    """`new` as it would be without the command's own changes. None if it made none."""
    was, now = split_lines(old), split_lines(new)
    if was is None or now is None:
        return None
    own = {at for at, line in enumerate(now) if line not in others}
    if any(line.startswith(_CONFLICT_MARKS) for line in now):
        own -= {at for at in own if now[at].startswith((*_CONFLICT_MARKS, b"======="))}
    dense = list(map(bare, now))
    for source in sources:
        changes = changed_ranges(list(map(bare, split_lines(source) or [])), dense)
        own &= {at for _, places in changes for at in places}
    lines: list[bytes] = []
    taken = 0
    for removed, added in changed_ranges(was, now):
        lines += now[taken : added.start]
        if not added or not own.isdisjoint(added):
            lines += was[removed.start : removed.stop]
        lines += [now[at] for at in added if at not in own]
        taken = added.stop
    lines += now[taken:]
    return None if lines == now else b"".join(line + b"\n" for line in lines)
