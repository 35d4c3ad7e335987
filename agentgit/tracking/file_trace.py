"""One file at one revision: the records placed on it, and its lines' commits. Both are cached."""

import os
from array import array
from collections.abc import Collection, Iterable
from functools import cached_property, partial
from typing import Any, NamedTuple

from agentgit.anchors.line_hashes import SNIFFED_BYTES, digest, distinctive_keys, split_lines
from agentgit.git.history import (
    BlamedFile,
    CommitSummary,
    GitBlame,
    first_parent_difference,
    merged_by,
)
from agentgit.git.history_batch import KnownBlame
from agentgit.index.queries import anchored_to, fields_of, has_news
from agentgit.model.ids import CommitId, RecordId, RepoPath, SessionId
from agentgit.model.record import Outline, Record, from_outline
from agentgit.tracking.cache_validity import ChangesSinceCached, Dependencies
from agentgit.tracking.file_history import FileHistory, SavedHistory
from agentgit.tracking.place_records import Placer
from agentgit.tracking.placement import UNCOMMITTED, Placement
from agentgit.tracking.placement_dependencies import Facts
from agentgit.tracking.trace_scope import TraceScope
from agentgit.tracking.trace_state import CandidateSearch, Entry, TraceInputs, TraceState

# The cache has three entries for a file, so that each question reads only what it needs.
_SUMMARY = "summary"
_PLACEMENTS = "placements"
_HISTORY = "history"
CACHE_ENTRIES = (_SUMMARY, _PLACEMENTS, _HISTORY)

_BATCH = 2000


class LineCommits(NamedTuple):
    by_line: list[CommitId | None]  # None for a line that is not committed
    summaries: dict[CommitId, CommitSummary]
    trailer_sessions: dict[CommitId, SessionId]


class _Reusable(NamedTuple):
    """All that one placement depends on, in types that can be cached."""

    dependencies: tuple[Any, ...]  # the fields of its `Dependencies`
    base: CommitId
    head: CommitId
    forks: tuple[CommitId | None, ...]
    facts: Facts


def cache_name(entry: str, path: RepoPath, to_the_start: bool = False) -> str:
    """The name in the cache of one of a file's `CACHE_ENTRIES`."""
    return f"{entry} {to_the_start} {path}"


class Trace:
    """Get one from `Tracer.trace`. `lines` is empty for a binary file."""

    def __init__(self, scope: TraceScope, path: RepoPath, data: bytes) -> None:
        self._scope = scope
        self._repo = scope.repo
        self._read_fields = partial(fields_of, scope.index)
        self.path = path
        lines = split_lines(data)
        self.is_binary = lines is None
        self.lines = lines or []
        # Git takes UTF-16 for binary, and counts its lines by its bytes.
        self._is_wide = not self.is_binary and b"\0" in data[:SNIFFED_BYTES]
        # Of its lines, so that a checkout with CRLF is the same file as the commit's.
        form = bytes([self.is_binary, self._is_wide])
        self._content = digest(b"\n".join([form, *self.lines]), 16)

        self._is_unsaved = False
        self._awaits_commits = False
        self._git_blame: GitBlame | KnownBlame | None = None
        self._history: FileHistory | None = None
        self._placer: Placer | None = None
        self._summarized: dict[RecordId, Entry] = {}
        self._reusable: dict[RecordId, tuple[Any, ...]] = {}  # the fields of each `_Reusable`

        # From before the inputs last changed, until each entry is carried over or given up.
        self._old_state: TraceState | None = None
        self._old_reusable: dict[RecordId, tuple[Any, ...]] = {}
        self._changes: ChangesSinceCached | None = None

    def may_have_records(self, kinds: Collection[str] = ()) -> bool:
        """A quick look that reads no history, for passing over most files of a large change."""
        return bool(
            anchored_to(self._scope.index, [self.path], distinctive_keys(self.lines), kinds)
        )

    def placements(self, kinds: Collection[str] = ()) -> dict[RecordId, Placement]:
        """Every record about the file (or those of some kinds), by id, oldest first."""
        while True:
            placed = self._place(self._candidates(kinds))
            if self._state.search:  # else a record needed older history, which may show more
                return placed

    def place(self, ids: Collection[RecordId], save: bool = True) -> dict[RecordId, Placement]:
        """The placements of those of the records `ids` that are about the file.

        A caller that will ask many times leaves `save` off, and calls `save` after the last.
        """
        summarized = self._summarized
        if all(record_id in summarized for record_id in ids):
            return {record_id: _placement_in(summarized[record_id]) for record_id in ids}
        return self._place(ids, save)

    def outline(self, record_id: RecordId) -> Outline:
        """Of a record that has been placed."""
        entry = self._state.entries[record_id]
        assert entry, "the record is not about this file"
        _, outline = entry
        return outline

    def record(self, record_id: RecordId, outline: Outline) -> Record:
        """The record of an entry. It is read from the index only if more than that is used."""
        return from_outline(record_id, outline, self._read_fields)

    def start_git_blame(self) -> None:
        """Let git work out each line's commit while records are placed. Call `commits` later."""
        self._awaits_commits = True
        self._start_git_blame()

    def commits(self) -> LineCommits:
        by_line = self._line_commits()
        self._awaits_commits = False
        self.save()
        return LineCommits(by_line, self._blamed().commits, self._state.trailer_sessions)

    def cached_summary(self) -> Any:
        """The two values last given to `cache_summary`, if they still hold; otherwise None.

        This reads no history. Its entries then answer `place` too.
        """
        cached = self._read_cache(_SUMMARY)
        if cached is None:
            return None
        inputs, search, entries, summary = cached
        if self._still_hold(TraceInputs(*inputs)) and self._is_complete(CandidateSearch(*search)):
            self._summarized = entries
            return entries, summary
        return None

    def cache_summary(self, entries: dict[RecordId, Entry], summary: object) -> None:
        """Keep a value that was made from `placements` and `commits`, and from nothing else."""
        state = self._state
        if state.search and state.search.extent:
            self._write_cache(
                _SUMMARY, (tuple(state.inputs), tuple(state.search), entries, summary)
            )

    # Placing records.

    def _place(self, ids: Collection[RecordId], save: bool = True) -> dict[RecordId, Placement]:
        scope = self._scope
        entries = self._state.entries
        if any(record_id not in entries for record_id in ids):
            self._read_history()
            self._carry_over(ids)
            unplaced = [record_id for record_id in ids if record_id not in entries]
            for start in range(0, len(unplaced), _BATCH):
                self._place_anew(scope.records.read(unplaced[start : start + _BATCH]))
                if scope.progress and len(unplaced) > _BATCH:
                    scope.progress(min(start + _BATCH, len(unplaced)), len(unplaced))
        placements = {key: _placement_in(entry) for key in ids if (entry := entries.get(key))}
        self._name_merged_edits(placements)
        if save and not self._awaits_commits:  # else both are saved at once
            self.save()
        return placements

    def _place_anew(self, records: list[Record]) -> None:
        state = self._state
        ancestry = self._scope.ancestry
        outside = self._scope.outside
        history = self._read_history()
        if history.cutoff and not all(
            map(history.reaches, set(map(ancestry.writer_commits, records)))
        ):
            history = self._read_history(to_the_start=True)
            state.search = None
        placer = self._placer_for(history)
        ancestry.queue_presence_checks(record.head for record in records)
        for record in records:
            outside.consulted = {}
            placement, dependencies = placer.place(record, self._scope.records.get(record))
            if placement and outside.consulted:
                placement = placement._replace(has_dependencies=True)
            state.entries[record.id] = (tuple(placement), record.outline()) if placement else None
            state.inputs.named_commits.update((record.base, record.head))
            state.inputs.facts.update(outside.consulted)
            if dependencies:
                forks = tuple(ancestry.writer_commits(record))
                reusable = _Reusable(
                    tuple(dependencies), record.base, record.head, forks, outside.consulted
                )
                self._reusable[record.id] = tuple(reusable)
        self._is_unsaved = True

    def _placer_for(self, history: FileHistory) -> Placer:
        if self._placer is None:
            scope = self._scope
            self._placer = Placer(scope.ancestry, history.lines, history.names, scope.outside)
        return self._placer

    def _carry_over(self, ids: Iterable[RecordId]) -> None:
        """Keep each placement that the changes since it was made cannot have altered."""
        if self._changes is None or self._old_state is None:
            return
        scope = self._scope
        state = self._state
        for record_id in ids:
            fields = self._old_reusable.pop(record_id, None)
            if fields is None:
                continue
            old = _Reusable(*fields)
            if scope.ancestry.writer_commits_of(old.base, old.head) != old.forks:
                continue
            if old.facts and not scope.outside.still_hold(old.facts):
                continue
            dependencies = self._changes.carry_over(Dependencies(*old.dependencies))
            if dependencies is None:
                continue
            entry = self._old_state.entries[record_id]
            if entry:
                (lines, *other_fields), outline = entry
                entry = ((self._changes.renumber(lines), *other_fields), outline)
            state.entries[record_id] = entry
            state.inputs.named_commits.update((old.base, old.head))
            state.inputs.facts.update(old.facts)
            self._reusable[record_id] = (tuple(dependencies), *fields[1:])
            self._is_unsaved = True

    def _name_merged_edits(self, placements: dict[RecordId, Placement]) -> None:
        """History is read along first parents. Where a merge brought the edit, name the edit."""
        state = self._state
        stale = {
            record_id: placement.changed_in
            for record_id, placement in placements.items()
            if placement.lines and placement.changed_in and placement.changed_in != UNCOMMITTED
        }
        if unknown := set(stale.values()).difference(state.merged_commits):
            merges = merged_by(self._repo, unknown)
            blamed = set(self._blamed().line_commits) if merges else set()
            for commit in unknown:
                state.merged_commits[commit] = blamed.intersection(merges.get(commit, ()))
            self._is_unsaved = True
        for record_id, commit in stale.items():
            if merged := state.merged_commits[commit]:
                placement = placements[record_id]
                line_commits = self._line_commits()
                on_its_lines = {line_commits[number - 1] for number in placement.lines}
                edits = merged.intersection(on_its_lines)
                if len(edits) == 1 and commit not in on_its_lines:
                    placements[record_id] = placement._replace(stale_since=edits.pop())

    # Finding the records that may be about the file.

    def _candidates(self, kinds: Collection[str]) -> list[RecordId]:
        """The records anchored in any of its names, or on a line that it ever had."""
        state = self._state
        index = self._scope.index
        search = state.search
        if search and state.searched_kinds == sorted(kinds) and self._is_complete(search):
            return state.candidates
        if search is None or search.cutoff not in (None, self._cutoff):
            history = self._read_history()
            keys = " ".join(history.distinctive_keys())
            search = CandidateSearch(history.cutoff, sorted(history.names), keys, None)
        state.search = search._replace(extent=index.extent())
        state.searched_kinds = sorted(kinds)
        if old := self._old_state_with_candidates(search, kinds):
            state.candidates = old.candidates
        else:
            state.candidates = anchored_to(index, search.names, search.keys.split(), kinds)
        self._is_unsaved = True
        return state.candidates

    def _old_state_with_candidates(
        self, search: CandidateSearch, kinds: Collection[str]
    ) -> TraceState | None:
        """The state from before the file changed, if `search` would find what was found then."""
        old = self._old_state
        if not old or not old.search or old.searched_kinds != sorted(kinds):
            return None
        if old.search.names != search.names or not self._is_complete(old.search):
            return None
        other_keys = set(old.search.keys.split()).symmetric_difference(search.keys.split())
        return None if anchored_to(self._scope.index, [], other_keys, kinds) else old

    def _is_complete(self, search: CandidateSearch) -> bool:
        """Whether the index would give the same candidates now."""
        index = self._scope.index
        if search.extent and search.extent == index.extent():
            return True
        if has_news(index, search.extent, search.names, search.keys.split()):
            return False
        return search.cutoff is None or search.cutoff == self._cutoff

    # Reading from git.

    @property
    def _cutoff(self) -> CommitId | None:
        return None if self._is_wide else self._scope.cutoff

    @cached_property
    def _committed_path(self) -> RepoPath | None:
        if self.is_binary:
            return None
        return self._scope.revision.committed_path(self._repo, self.path)

    @cached_property
    def _last_change(self) -> CommitId | None:
        path = self._committed_path
        files = self._scope.ancestry.files
        return files.last_change(path) if files and path else None

    def _read_history(self, to_the_start: bool = False) -> FileHistory:
        if self._history and not to_the_start:
            return self._history
        state = self._state
        saved = None
        reusable = {}
        if cached := self._read_cache(_HISTORY):
            history_id, fields, cached_reusable = cached
            saved = SavedHistory(*fields)
            if history_id == state.history_id:  # else another process wrote one of the two
                reusable = cached_reusable
        is_whole = to_the_start or (saved and saved.cutoff is None)
        cutoff = None if is_whole else self._cutoff
        ancestry = self._scope.ancestry
        history = FileHistory(ancestry, self.path, self._committed_path, self.lines, cutoff, saved)
        self._history = history
        if (newest := history.lines.text_of(history.lines.newest)) == self.lines:
            self.lines = newest  # so that a large file is held once
        self._placer = None
        self._changes = None
        self._reusable = {}
        self._old_reusable = {}
        if saved and history.shared_versions and self._old_state and self._old_state.entries:
            self._old_reusable = reusable
            self._changes = ChangesSinceCached(
                history.lines,
                self._placer_for(history).surroundings,
                history.shared_versions,
                array("I", saved.last_lines),
                saved.last_keys.split(" "),
            )
        elif history.shared_versions:
            self._reusable = {key: reusable[key] for key in reusable.keys() & state.entries.keys()}
        return history

    def _start_git_blame(self) -> None:
        files = self._scope.ancestry.files
        if not self._state.blamed and not self._git_blame and files and self._committed_path:
            self._git_blame = files.start_blame(self._committed_path)

    def _blamed(self) -> BlamedFile:
        state = self._state
        if state.blamed is None:
            self._start_git_blame()
            state.blamed = self._git_blame.finish() if self._git_blame else BlamedFile([], {})
            state.trailer_sessions = self._scope.trailer_sessions(state.blamed.commits)
            self._git_blame = None
            self._is_unsaved = True
        return state.blamed

    def _line_commits(self) -> list[CommitId | None]:
        state = self._state
        if state.line_commits is None:
            self._start_git_blame()
            history = self._read_history()
            state.line_commits = history.line_commits(self._blamed().line_commits)
            self._is_unsaved = True
        return state.line_commits

    # The cache.

    @cached_property
    def _state(self) -> TraceState:
        tip = self._scope.ancestry.tip
        cached = self._read_cache(_PLACEMENTS)
        old = TraceState.from_cache(cached) if cached else None
        if old and self._still_hold(old.inputs):
            old.inputs = old.inputs._replace(tip=tip)
            return old
        inputs = TraceInputs(self._content, self._committed_path, self._last_change, tip, set(), {})
        state = TraceState(inputs)
        if old:
            self._old_state = old
            state.history_id = old.history_id
        if old and self._has_same_commits(old.inputs):
            state.blamed = old.blamed
            state.trailer_sessions = old.trailer_sessions
            state.merged_commits = old.merged_commits
        return state

    def _has_same_commits(self, inputs: TraceInputs) -> bool:
        """Whether the file's committed history is what it was."""
        is_same_tip = inputs.tip == self._scope.ancestry.tip
        if is_same_tip and inputs.committed_path == self.path and not self.is_binary:
            return True
        if inputs.committed_path != self._committed_path:
            return False
        return inputs.last_change == self._last_change

    def _still_hold(self, inputs: TraceInputs) -> bool:
        if inputs.content != self._content or not self._has_same_commits(inputs):
            return False
        tip = self._scope.ancestry.tip
        if inputs.tip != tip and inputs.named_commits:
            # A commit that a record names may have joined the line of history, or left it.
            if not inputs.tip or not tip:
                return False
            changed = first_parent_difference(self._repo, inputs.tip, tip)
            if changed is None or not inputs.named_commits.isdisjoint(changed):
                return False
        return self._scope.outside.still_hold(inputs.facts)

    def save(self) -> None:
        """Cache what has been worked out."""
        if not self._is_unsaved or not self._scope.may_cache:
            return
        state = self._state
        self._carry_over(list(self._old_reusable))
        self._is_unsaved = False
        if self._history:
            state.history_id = os.urandom(8).hex()
            saved = tuple(self._history.saved())
            self._write_cache(_HISTORY, (state.history_id, saved, self._reusable))
        self._write_cache(_PLACEMENTS, state.to_cache())

    def _read_cache(self, entry: str) -> Any:
        scope = self._scope
        name = cache_name(entry, self.path, scope.to_the_start)
        return scope.workspace.cache.get(name, self._cache_key(entry))

    def _write_cache(self, entry: str, value: object) -> None:
        scope = self._scope
        if scope.may_cache:
            name = cache_name(entry, self.path, scope.to_the_start)
            scope.workspace.cache.put(name, self._cache_key(entry), value)

    def _cache_key(self, entry: str) -> object:
        """The other two entries are built on after the file has changed."""
        return self._scope.cache_key, self._content if entry == _SUMMARY else None


def _placement_in(entry: Entry) -> Placement:
    fields, _ = entry
    return Placement._make(fields)
