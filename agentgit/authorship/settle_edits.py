"""Turning the log of edits into `change` records."""

from __future__ import annotations

import time
from collections.abc import Iterator

from agentgit.anchors.line_hashes import bare, flowed, split_lines
from agentgit.authorship import edit_log
from agentgit.authorship.change_records import record_change
from agentgit.authorship.edit_log import WAITING, Entry
from agentgit.authorship.written_lines import Edit, anchors_of_edits, hand_written
from agentgit.git.line_diff import changed_ranges
from agentgit.model.ids import printable
from agentgit.model.record import Json
from agentgit.system.files import Lock, remove
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer

_KEPT_NS = 24 * 3600 * 10**9
# A line is in the file and not the session's, written by the session, or removed by it.
_THEIRS, _WRITTEN, _REMOVED = range(3)


class _Draft:
    """One file's lines through a session's edits, and through what others did between them."""

    def __init__(self, path: str, facts: Json, start: bytes) -> None:
        self.path, self.facts, self.time = path, facts, 0
        self._lines = [(line, _THEIRS) for line in split_lines(start) or []]
        self._lost: list[Edit] = []

    def become(self, data: bytes, ours: bool) -> None:
        new = split_lines(data) or []
        live = [at for at, (_, state) in enumerate(self._lines) if state != _REMOVED]
        old = [self._lines[at][0] for at in live]
        if old == new:
            return
        ends = [*live, len(self._lines)]
        lines: list[tuple[bytes, int]] = []
        copied = taken = 0
        changes = changed_ranges(list(map(bare, old)), list(map(bare, new)))
        for removed, added in [*changes, (range(len(old), len(old)), range(len(new), len(new)))]:
            for line, state in self._lines[copied : ends[removed.start]]:
                lines.append((line if state == _REMOVED else new[taken], state))
                taken += state != _REMOVED
            gone = self._lines[ends[removed.start] : ends[removed.stop]]
            lines += _replaced(gone, new[added.start : added.stop], ours)
            copied, taken = ends[removed.stop], added.stop
        # If a stash or a checkout took all of its lines away, they may come back.
        if not ours and _has_written(self._lines) and not _has_written(lines):
            self._lost.append(self.edit)
        self._lines = lines

    @property
    def edit(self) -> Edit:
        """The file as it would be without the session, and as it is."""
        old, new = (
            b"".join(line + b"\n" for line, state in self._lines if state != absent)
            for absent in (_WRITTEN, _REMOVED)
        )
        return Edit(self.path, old, new)

    @property
    def edits(self) -> list[Edit]:
        return [*self._lost, self.edit]


def _has_written(lines: list[tuple[bytes, int]]) -> bool:
    return any(state == _WRITTEN and line.strip() for line, state in lines)


def _replaced(
    gone: list[tuple[bytes, int]], added: list[bytes], ours: bool
) -> list[tuple[bytes, int]]:
    if ours:
        kept = [(line, _REMOVED) for line, state in gone if state != _WRITTEN]
        return kept + [(line, _WRITTEN) for line in added]
    written = flowed(b"".join(line for line, state in gone if state == _WRITTEN))
    rewrapped = written and written == flowed(b"".join(added))
    kept = [(line, state) for line, state in gone if state == _REMOVED]
    return kept + [(line, _WRITTEN if rewrapped else _THEIRS) for line in added]


def settle(workspace: Workspace) -> None:
    """Record who wrote what, for every session that has edits waiting in this worktree."""
    if workspace.read_only or workspace.repo.root is None:
        return
    caller = workspace.writer
    with Lock(workspace.worktree_file("edits.lock")):
        entries = edit_log.entries(workspace)
        try:
            for owner in dict.fromkeys(e.owner for e in entries if e.state == WAITING):
                _settle(workspace, owner, [entry for entry in entries if entry.owner == owner])
        finally:
            workspace.writer = caller
        for entry in entries:
            if time.time_ns() - entry.time > _KEPT_NS:
                remove(entry.file)


def _settle(workspace: Workspace, owner: str, entries: list[Entry]) -> None:
    repo, current = workspace.repo, workspace.repo.resolve("HEAD")
    for head, drafts, used in _drafts(entries):
        if head == current:
            for draft in drafts.values():
                if (data := edit_log.working_file(repo.worktree(), draft.path)) is not None:
                    draft.become(data, ours=False)
        edits = [e for path in hand_written(workspace, list(drafts)) for e in drafts[path].edits]
        if anchors := anchors_of_edits(workspace, edits):
            facts = max(drafts.values(), key=lambda draft: draft.time).facts
            where = {"head": head, "branch": facts["branch"] and printable(facts["branch"])}
            if not (head and current and repo.is_ancestor(head, current)):
                where["base"] = None  # it would be that of the branch checked out since
            workspace.writer = Writer(**facts["writer"])
            record_change(workspace, anchors, where)
        for draft in drafts.values():
            _, old, new = draft.edit
            edit_log.add(workspace, owner, draft.facts, old, new, settled_at=draft.time)
        for entry in used:
            remove(entry.file)


def _drafts(entries: list[Entry]) -> Iterator[tuple[str | None, dict[str, _Draft], list[Entry]]]:
    """For each commit that was edited: the files with edits waiting, and their entries."""
    by_head: dict[str | None, dict[str, list[Entry]]] = {}
    for entry in entries:
        if read := entry.read():
            by_head.setdefault(read[0]["head"], {}).setdefault(read[0]["path"], []).append(entry)
        else:
            remove(entry.file)
    for head, by_path in by_head.items():
        drafts: dict[str, _Draft] = {}
        for path, listed in by_path.items():
            if all(entry.state != WAITING for entry in listed):
                continue
            for entry in listed:
                facts, old, new = entry.read() or ({}, b"", b"")
                draft = drafts[path] = drafts.get(path) or _Draft(path, facts, old)
                draft.become(old, ours=False)
                draft.become(new, ours=True)
                draft.facts, draft.time = facts, entry.time
        if drafts:
            yield head, drafts, [entry for path in drafts for entry in by_path[path]]
