"""Watches for reverted code to come back. Code that comes back and stays ends its dead end."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from agentgit.git.offline_history import PatchHunk
from agentgit.lessons.derived_records import ending
from agentgit.lessons.line_changes import line_changes
from agentgit.lessons.reverts import Revert
from agentgit.model.derived import RETURN, REVERT, Derivation
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record

STAYS_AFTER_S = 30 * 86400  # what lasted this long was no failure, unless a revert says so
_MOST_OF_IT = 0.7
_SAMPLED_LINES = 200
_WATCHED_FILES = 3
_WATCHED_FOR_S = 180 * 86400
_TELLING_LINES = 3  # fewer could turn up in any file by chance


class Event(NamedTuple):
    """A commit that brought the code back, or took it out again."""

    commit: CommitId
    time: int
    is_return: bool
    is_revert: bool


class Watch(NamedTuple):
    """One dead end's code, and what has become of it."""

    time: int  # of the revert
    changes: list[int]  # a sample of its `LineChanges`
    paths: list[RepoPath]
    events: list[Event]  # oldest first

    def returns(self) -> list[Event]:
        """The commits that brought it back to stay."""
        standing: list[Event] = []
        for event in self.events:
            if event.is_return:
                standing.append(event)
            elif standing and (event.is_revert or event.time - standing[0].time < STAYS_AFTER_S):
                standing = []
        return standing


class Watches:
    """The watch on each dead end, by the commit that reverted it."""

    def __init__(self, stored: Mapping[CommitId, Any], gone: Collection[CommitId]) -> None:
        self.by_revert: dict[CommitId, Watch] = {}
        self._by_change: dict[int, list[CommitId]] = {}
        for revert, (time, changes, paths, rows) in stored.items():
            if revert not in gone:
                events = [event for event in map(Event._make, rows) if event.commit not in gone]
                self._watch(revert, Watch(time, changes, paths, events))

    def add(self, commit: CommitId, time: int, revert: Revert) -> None:
        sample = sorted(revert.changes)[:_SAMPLED_LINES]
        self._watch(commit, Watch(time, sample, revert.paths[:_WATCHED_FILES], []))

    def _watch(self, revert: CommitId, watch: Watch) -> None:
        self.by_revert[revert] = watch
        for change in watch.changes:
            self._by_change.setdefault(change, []).append(revert)

    def recent(self, since: int, until: int) -> dict[CommitId, Watch]:
        """The watches on code that was reverted between two times, or shortly before."""
        return {
            revert: watch
            for revert, watch in self.by_revert.items()
            if watch.changes and since - _WATCHED_FOR_S <= watch.time <= until
        }

    def affected_by(self, hunks: list[PatchHunk]) -> Iterator[tuple[CommitId, bool]]:
        """Each revert whose code this patch brings back (True), or takes out (False)."""
        changes = line_changes(hunks)
        paths = {hunk.path for hunk in hunks}
        for sign in (1, -1):
            hits = Counter(r for change in changes for r in self._by_change.get(sign * change, ()))
            for revert, count in hits.items():
                watch = self.by_revert[revert]
                is_telling = count >= _TELLING_LINES or not paths.isdisjoint(watch.paths)
                if is_telling and count >= _MOST_OF_IT * len(watch.changes):
                    yield revert, sign == 1

    def endings(self) -> list[Record]:
        """For each commit that brought code back to stay, a link that ends the dead ends."""
        ended: dict[tuple[CommitId, int], list[RecordId]] = {}
        for revert, watch in self.by_revert.items():
            for event in watch.returns():
                dead_end = Derivation(REVERT, revert).record_id("dead_end")
                ended.setdefault((event.commit, event.time), []).append(dead_end)
        return [
            ending(Derivation(RETURN, commit), time, f"The code came back in {commit[:10]}", ids)
            for (commit, time), ids in ended.items()
        ]
