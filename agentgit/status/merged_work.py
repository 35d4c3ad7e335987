"""Decides whether the work that a record came from is part of a revision's history.

Commit ids answer where they can. After a squash or a rebase they are gone, and content answers.
"""

from collections.abc import Iterable

from agentgit.errors import AgentGitError
from agentgit.git.file_edits import edits_between
from agentgit.git.reachability import author_times, commits_outside, present_commits, recent_commits
from agentgit.index.status_queries import anchored_near, changes_near, closing_record
from agentgit.model.anchor import Anchor
from agentgit.model.ids import CommitId, RecordId, RepoPath, is_hash
from agentgit.model.record import ChangeRecord, DebriefRecord, Record
from agentgit.status.view import RevisionView
from agentgit.tracking.revision import Revision, keys_in

# Where a commit is, seen from the revision.
_IN_HISTORY = "in history"
_ON_ANOTHER_BRANCH = "on another branch"
_NOT_IN_CLONE = "not in this clone"

_TRUNKS = ("main", "master")
_RECENT_COMMITS = 3000
_MOST_FILES_FOLLOWED = 3
_MOST_FILES_COMPARED = 20
_MOST_ANCHORS_TRIED = 20


class MergedWork:
    def __init__(self, view: RevisionView) -> None:
        self._view = view
        self._repo = view.repo
        self._changes: dict[RecordId, list[Record]] = {}

    def prepare(self, records: Iterable[Record]) -> None:
        """Ask git about many records' commits at once, which is much faster than one by one."""
        commits = []
        for record in records:
            if not record.head:  # as with the plan's records, which count on every branch
                continue
            commits.append(record.head)
            commits += [change.commit for change in self._changes_near(record)]
        self._locate(commits)

    def includes(self, record: Record) -> bool:
        if isinstance(record, DebriefRecord):  # it names no commit, but its session's close does
            close = closing_record(self._view.index, record.id)
            return close is None or self.includes(close)
        if not is_hash(record.head) or not self._view.commit:
            return True
        if record.derived:  # each commit is learnt from anew, so content need not answer
            return self._place_of(record.head) == _IN_HISTORY
        self.prepare([record])
        changes = self._changes_near(record)
        if any(self._place_of(change.commit) == _IN_HISTORY for change in changes):
            return True
        started_here = self._place_of(record.head) == _IN_HISTORY
        if started_here and record.branch in ("", self._view.branch, *_TRUNKS):
            return self._has_what_came_of(record, changes)
        if started_here and not changes:  # it was written before any commit on its branch
            tips = self._view.branch_tips.get(record.branch, [])
            return not tips or any(self._has_work_after(record.head, tip) for tip in tips)
        evidence = changes or anchored_near(self._view.index, record)
        if any(map(self._brought_code, evidence)):
            return True
        return self._place_of(record.head) == _ON_ANOTHER_BRANCH and self._is_squashed(record.head)

    def _has_what_came_of(self, record: Record, changes: list[Record]) -> bool:
        """A record of this very branch is unmerged only while its commit is not pulled."""
        later = [change for change in changes if change.commit and change.time > record.time]
        awaited = [change for change in later if self._is_awaited(change.commit, record.branch)]
        return not awaited or any(map(self._brought_code, awaited))

    def _is_awaited(self, commit: CommitId, branch: str) -> bool:
        """False for a commit that this clone made, and then amended or undid."""
        if self._place_of(commit) == _NOT_IN_CLONE:
            return True
        tips = self._view.branch_tips.get(branch, [])
        return any(self._repo.is_ancestor(commit, tip) for tip in tips)

    def _has_work_after(self, head: CommitId, tip: CommitId) -> bool:
        """Whether what a branch did after `head` is here."""
        if self._place_of(tip) == _IN_HISTORY:
            return True
        known = self._view.known.of_revision
        merged_earlier = known.ask(("went on", head, tip), lambda: self._went_on(head, tip))
        return merged_earlier or self._is_squashed(tip)

    def _went_on(self, head: CommitId, tip: CommitId) -> bool:
        """Whether a long-lived branch was merged after `head`, and has had more commits since."""
        fork = self._fork_of(tip)
        if fork is None or fork == head:
            return False
        (forked_at,) = author_times(self._repo, f"{fork}^!")
        unmerged = author_times(self._repo, f"{self._view.commit}..{tip}")
        # Work that is older than the fork was rebased onto it, and so was never merged.
        return all(written_at >= forked_at for written_at in unmerged)

    def _brought_code(self, record: Record) -> bool:
        """Whether code that was new when the record was written is here, or once was."""
        view = self._view
        paths = record.paths[:_MOST_FILES_FOLLOWED]
        question = ("brought code", record.id, *map(view.file_digest, paths))
        answer = view.known.about_record(record.run, question)
        if answer is None:
            anchors = (
                record.anchors[:_MOST_ANCHORS_TRIED] if isinstance(record, ChangeRecord) else []
            )
            answer = any(self._stands_unchanged(a) for a in anchors if a.path in paths)
            answer = answer or any(self._arrived_in(record, path) for path in paths)
            view.known.keep_about_record(record.run, question, answer)
        return bool(answer)

    def _stands_unchanged(self, anchor: Anchor) -> bool:
        """Whether its lines stand among the same neighbours. This reads no history."""
        sought = " ".join([*anchor.before, *anchor.lines, *anchor.after])
        return bool(anchor.lines) and sought in " ".join(self._view.line_keys(anchor.path))

    def _arrived_in(self, record: Record, path: RepoPath) -> bool:
        try:
            trace = self._view.tracer.trace(path)
        except AgentGitError:  # the file is too large to follow
            return False
        placement = trace.place([record.id]).get(record.id) if trace else None
        return bool(placement and placement.landed and placement.new_code)

    def _is_squashed(self, tip: CommitId) -> bool:
        return self._view.known.of_revision.ask(("squashed", tip), lambda: self._has_lines_of(tip))

    def _has_lines_of(self, tip: CommitId) -> bool:
        """Whether most of the lines that a branch added, or else removed, are so here too."""
        fork = self._fork_of(tip)
        if fork is None:
            return False
        changed = agreeing = 0
        for edit in edits_between(self._repo, fork, tip)[:_MOST_FILES_COMPARED]:
            before = keys_in(self._repo, Revision(fork), edit.path)
            after = keys_in(self._repo, Revision(tip), edit.path)
            here = keys_in(self._repo, Revision(self._view.commit), edit.path)
            for key in (after - before) or (before - after):
                changed += 1
                agreeing += (key in here) == (key in after)
        return 2 * agreeing > changed

    def _fork_of(self, tip: CommitId) -> CommitId | None:
        return self._repo.merge_base(tip, self._view.commit) if self._view.commit else None

    def _changes_near(self, record: Record) -> list[Record]:
        if record.id not in self._changes:
            self._changes[record.id] = changes_near(self._view.index, record)
        return self._changes[record.id]

    def _place_of(self, commit: CommitId) -> str:
        self._locate([commit])
        return str(self._view.known.of_revision.rows.get(commit, _NOT_IN_CLONE))

    def _locate(self, commits: Iterable[CommitId]) -> None:
        tip = self._view.commit
        asked = set(filter(is_hash, commits))
        if not tip or not asked:
            return
        known = self._view.known.of_revision
        asked.difference_update([commit for commit in asked if commit in known.rows])
        if not asked:
            return
        # Most records name a recent commit, and one list of those answers for all of them.
        recent = known.ask(
            "recent", lambda: " ".join(recent_commits(self._repo, tip, _RECENT_COMMITS))
        )
        older = {commit for commit in asked if commit not in recent}
        present = present_commits(self._repo, older) if older else set()
        outside = commits_outside(self._repo, present, tip) if present else set()
        for commit in asked:
            if commit in outside:
                known.put(commit, _ON_ANOTHER_BRANCH)
            elif commit in older and commit not in present:
                known.put(commit, _NOT_IN_CLONE)
            else:
                known.put(commit, _IN_HISTORY)
