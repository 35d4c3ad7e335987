"""Learns from the commits that came since the last time, and unlearns those that have gone.

The index keeps the records, and two notes: `tips`, where history ended, and `state`, a
`LearningState`. Both are written last, so a run that is interrupted is simply done again.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.offline_history import CommitMessage, list_commits, read_patches
from agentgit.git.reachability import present_commits
from agentgit.git.trunk import Tips, made_here
from agentgit.index.derived import store_derived
from agentgit.index.index import Index, Progress
from agentgit.index.learnt_queries import derived_ids, learning_note
from agentgit.lessons.decision_files import learn_decisions
from agentgit.lessons.message_batches import read_in_batches
from agentgit.lessons.returned_code import Event, Watches
from agentgit.lessons.reverts import RevertReader
from agentgit.model.derived import MESSAGE, REVERT, Derivation
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import Record
from agentgit.system.threads import in_threads

_PERIOD = 500  # commits
_READ_WHOLE = 200  # of older commits, only the files of dead ends are searched for their return


class LearningState(NamedTuple):
    """What the next run needs of this one. It is kept as JSON."""

    commits: int  # how many have been read in all
    own_commits: list[CommitId]  # made in this clone, and not on the trunk
    odd_messages: list[CommitId]
    unseen_reverts: list[CommitId]
    watches: dict[CommitId, Any]  # each a `Watch`, by its revert
    endings: list[RecordId]
    decision_files: dict[RepoPath, Any]  # each a `DecisionFile`


class _Reading(NamedTuple):
    commits: list[CommitId]
    paths: list[RepoPath]  # none for all


_NOTHING = LearningState(0, [], [], [], {}, [], {})


def learning_state(index: Index) -> LearningState:
    stored = learning_note(index, "state")
    return LearningState._make(stored) if stored else _NOTHING


class Learning:
    """One run. Making it finds the `new` commits, so that a caller can see how long it would be."""

    def __init__(self, index: Index, tips: Tips, afresh: bool = False) -> None:
        self._index = index
        self._workspace = index.workspace
        self._repo = repo = index.workspace.repo
        self._tips = tips
        known = None if afresh else self._known_trunk()
        self._is_afresh = known is None
        self._state = _NOTHING if known is None else learning_state(index)
        joined = left = []
        if tips.trunk != known:
            joined = list_commits(repo, tips.trunk, known or [])
            left = list_commits(repo, known, tips.trunk) if known else []
        self._own = self._own_commits()
        was_learnt = {*self._state.own_commits, *left}
        self.new = [commit for commit in (*joined, *self._own) if commit not in was_learnt]
        self._gone = was_learnt.difference(joined, self._own)

    def _known_trunk(self) -> list[CommitId] | None:
        """The trunk at the last run; None if all must be read again, as after a deeper fetch."""
        stored = learning_note(self._index, "tips")
        if not stored:
            return None
        last = Tips._make(stored)
        if last.shallow_size != self._tips.shallow_size:
            return None
        if last.trunk == self._tips.trunk or present_commits(self._repo, last.trunk) >= {
            *last.trunk
        }:
            return last.trunk
        return None

    def _own_commits(self) -> list[CommitId]:
        """Those off the trunk that were made here, parents first. A stranger's teach nothing."""
        branches = set(self._tips.local).difference(self._tips.trunk)
        unmerged = list_commits(self._repo, sorted(branches), self._tips.trunk) if branches else []
        own = set(self._state.own_commits)
        if not own.issuperset(unmerged):
            address = self._workspace.writer.author.rpartition("<")[2].rstrip(">")
            own |= made_here(self._repo, address)
        return [commit for commit in unmerged if commit in own]

    def run(self, progress: Progress = None) -> None:
        def stage(label: str) -> Callable[[int, int], None]:
            is_long = len(self.new) > _READ_WHOLE
            return lambda done, total: (
                progress(done, total, label) if progress and is_long else None
            )

        state, gone = self._state, self._gone
        # Whatever this run does not make again is dropped at its end.
        self._outdated = set(derived_ids(self._index) if self._is_afresh else state.endings)
        for commit in gone:
            self._outdated.add(Derivation(MESSAGE, commit).record_id("commit"))
            self._outdated.add(Derivation(REVERT, commit).record_id("dead_end"))
        self._odd = [commit for commit in state.odd_messages if commit not in gone]
        self._unseen = [commit for commit in state.unseen_reverts if commit not in gone]
        self._times: dict[CommitId, int] = {}  # of the new commits that are no merges
        self._authors: dict[CommitId, str] = {}
        self._tried: dict[CommitId, list[CommitId]] = {}  # by each new revert
        self._watches = Watches(state.watches, gone)

        store_derived(self._index, [], started=True)
        undoing = self._learn_messages(stage("Reading commits"))
        self._learn_reverts(undoing, stage("Reading reverts"))
        self._watch_for_returns({m.commit for m in undoing}, stage("Looking for what came back"))
        self._finish()

    def _store(self, records: list[Record]) -> None:
        store_derived(self._index, records)
        self._outdated.difference_update(record.id for record in records)

    def _learn_messages(self, report: Callable[[int, int], None]) -> list[CommitMessage]:
        """Returns the messages that speak of undoing something."""
        undoing = []
        done = 0
        for batch in read_in_batches(self._workspace, self.new):
            self._store(batch.records)
            self._times |= batch.times
            self._authors |= batch.authors
            self._odd += batch.odd
            undoing += batch.undoing
            done += batch.size
            report(done, len(self.new))
        return undoing

    def _learn_reverts(
        self, undoing: list[CommitMessage], report: Callable[[int, int], None]
    ) -> None:
        reader = RevertReader(self._workspace)
        watches = self._watches
        records = []
        for done, comparison in enumerate(reader.compare_all(undoing), 1):
            message = comparison.message
            if revert := reader.read(comparison, watches.by_revert):
                records.append(revert.record)
                self._tried[message.commit] = revert.record.fields["commits"]
                watches.add(message.commit, message.time, revert)
            else:
                for undone in reader.reverts_undone(message, watches.by_revert):
                    event = Event(message.commit, message.time, is_return=True, is_revert=False)
                    watches.by_revert[undone].events.append(event)
            report(done, len(undoing))
        self._unseen += reader.unseen
        self._store(records)

    def _watch_for_returns(
        self, undoing: set[CommitId], report: Callable[[int, int], None]
    ) -> None:
        watches = self._watches
        position = {commit: n for n, commit in enumerate(self.new)}
        first = min(
            (position.get(revert, -1) for revert in watches.by_revert), default=len(self.new)
        )
        later = [commit for commit in self.new[first + 1 :] if commit in self._times]
        whole = undoing.intersection(later).union(later[-_READ_WHOLE:])
        readings = [_Reading(sorted(whole, key=position.__getitem__), [])]
        if not self._repo.is_partial:
            readings += self._in_watched_files([commit for commit in later if commit not in whole])
        total = sum(len(commits) for commits, _ in readings)
        done = 0
        for reading, found in zip(readings, in_threads(self._find_returns, readings), strict=True):
            for commit, revert, is_return in found:
                if position[commit] > position.get(revert, -1):
                    is_revert = commit in watches.by_revert
                    event = Event(commit, self._times[commit], is_return, is_revert)
                    watches.by_revert[revert].events.append(event)
            if reading.commits:
                done += len(reading.commits)
                report(done, total)
        for watch in watches.by_revert.values():
            watch.events.sort(key=lambda event: position.get(event.commit, -1))

    def _find_returns(self, reading: _Reading) -> list[tuple[CommitId, CommitId, bool]]:
        """Each commit that brings a revert's code back (True) or takes it out, with that revert."""
        return [
            (commit, revert, is_return)
            for commit, hunks in read_patches(self._repo, reading.commits, reading.paths)
            if hunks
            for revert, is_return in self._watches.affected_by(hunks)
        ]

    def _in_watched_files(self, commits: list[CommitId]) -> Iterator[_Reading]:
        """Reading every patch would take as long as `git log -p`.

        So it reads the files of recent dead ends, in the commits of those who tried them.
        """
        by_time = sorted(commits, key=self._times.__getitem__)
        for start in range(0, len(by_time), _PERIOD):
            period = by_time[start : start + _PERIOD]
            recent = self._watches.recent(self._times[period[0]], self._times[period[-1]])
            paths = sorted({path for watch in recent.values() for path in watch.paths})
            # An author is unknown for a merge, and for what an earlier run read. Then all count.
            tried = [commit for revert in recent for commit in self._tried.get(revert, [revert])]
            authors = {self._authors.get(commit) for commit in tried}
            if None not in authors:
                period = [commit for commit in period if self._authors[commit] in authors]
            if paths:
                yield _Reading(period, paths)

    def _finish(self) -> None:
        tips, state = self._tips, self._state
        own = self._own
        if own:  # another branch's version of a decision must not stand in for this one's
            checked_out = set(
                list_commits(self._repo, [tips.head] if tips.head else [], tips.trunk)
            )
            own = [commit for commit in own if commit in checked_out]
        files = state.decision_files
        rewritten = [path for path, (_, added_in, _) in files.items() if added_in in self._gone]
        files = files | {
            path: ["", *files[path][1:]] for path in rewritten
        }  # so they are read again
        decisions = learn_decisions(self._workspace, next(iter(tips.trunk), None), own, files)
        endings = self._watches.endings()
        state = LearningState(
            state.commits + len(self.new) - len(self._gone),
            self._own,
            self._odd,
            self._unseen,
            self._watches.by_revert,
            [record.id for record in endings],
            decisions.files,
        )
        if not learning_note(self._index, "started"):
            raise AgentGitError("the index was rebuilt meanwhile; run `git agent learn` again")
        dropped = self._outdated.union(decisions.dropped)
        store_derived(self._index, endings + decisions.records, dropped, tips=tips, state=state)
