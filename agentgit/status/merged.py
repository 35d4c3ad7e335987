"""Whether the work that a record came from is part of this line of history."""

from __future__ import annotations

import os
from functools import cached_property

from agentgit.errors import AgentGitError
from agentgit.index.queries import records_where
from agentgit.index.schema import sortable
from agentgit.model.ids import is_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from agentgit.model.record import Record
    from agentgit.status.memo import Memo

HERE, ELSEWHERE, UNKNOWN = "here", "elsewhere", "unknown"  # where a commit is
_TRUNKS = ("main", "master")
_MOST_WITNESSES = 3
_MOST_FILES = 3
_MOST_FILES_COMPARED = 20


class Merges:
    """Commit ids answer where they can. After a squash or a rebase, content does."""

    def __init__(self, memo: Memo) -> None:
        self._memo, self._repo = memo, memo.repo
        self._absent: set[str] = set()  # not remembered: a fetch may bring them
        self._changes_of: dict[str, list[Record]] = {}

    def prepare(self, records: Iterable[Record]) -> None:
        """Ask git about many records' commits at once."""
        listed = list(records)
        changes = (change for record in listed for change in self._changes(record))
        self._locate([*(r.head for r in listed), *(c.commit for c in changes)])

    def includes(self, record: Record) -> bool:
        head, branch = record.head, record.branch
        if not is_hash(head) or not self._memo.commit:
            return True
        place, changes = self._place(head), self._changes(record)
        commits = [change.commit for change in changes]
        self._locate(commits)
        if any(self._place(commit) == HERE for commit in commits):
            return True
        if place == HERE and branch in ("", self._memo.branch, *_TRUNKS):
            # Only what came of it can be missing: a commit that is unpushed, or not pulled.
            led_to = [c for c in changes if c.commit and c.time > record.time]
            missing = [c for c in led_to if self._is_awaited(c.commit, branch)]
            return not missing or any(map(self._brought_code, missing))
        if place == HERE and not changes:  # it was written before any commit on its branch
            tips = self._tips.get(branch, [])
            self._locate(tips)
            return not tips or any(self._has_work_after(head, tip) for tip in tips)
        anchored = "+r.kind != 'debrief' AND instr(r.data, '\"anchors\":')"
        if any(map(self._brought_code, changes or self._of_run(record, anchored))):
            return True
        return place == ELSEWHERE and self._squashed(head)

    def _is_awaited(self, commit: str, branch: str) -> bool:
        """False for a commit that this clone made and then amended or undid."""
        if self._place(commit) == UNKNOWN:
            return True
        return any(self._repo.is_ancestor(commit, tip) for tip in self._tips.get(branch, []))

    def _has_work_after(self, head: str, tip: str) -> bool:
        """Whether what a branch did next is here. A long-lived one may have gone on since."""

        def went_on() -> bool:
            ours = self._memo.commit or "HEAD"
            fork = self._repo.git("merge-base", tip, ours, check=False).text
            if fork in ("", head):
                return False
            dates = ("rev-list", "--no-commit-header", "--format=%at")
            forked = self._repo.git(*dates, "-1", fork, "--").text
            apart = self._repo.git(*dates, f"{ours}..{tip}", "--").text.split()
            # Work older than the fork was rebased onto it, and so was never merged.
            return all(int(date) >= int(forked) for date in apart)

        if self._place(tip) == HERE:
            return True
        return self._memo.recall(f"went on {head} {tip}", went_on) or self._squashed(tip)

    def _changes(self, record: Record) -> list[Record]:
        if record.id not in self._changes_of:
            self._changes_of[record.id] = self._of_run(record, "+r.kind = 'change'")
        return self._changes_of[record.id]

    def _of_run(self, record: Record, condition: str) -> list[Record]:
        """Of what its run wrote on its branch, what came next after it, or else just before."""
        order = "r.time < ?3, CASE WHEN r.time >= ?3 THEN r.time END, r.time DESC"
        sql = f"r.run = ?1 AND r.branch = ?2 AND {condition} ORDER BY {order} LIMIT ?4"
        run, time = record.run, sortable(record.time)
        values = [run, record.branch, time, _MOST_WITNESSES]
        found = records_where(self._memo.index, sql, values) if run else []
        return [other for other in found if sortable(other.time) >= time] or found[:1]

    def _place(self, commit: str) -> str:
        self._locate([commit])
        return str(self._memo.facts.get(f"commit {commit}", UNKNOWN))

    def _locate(self, commits: Iterable[str]) -> None:
        memo = self._memo
        asked = {c for c in commits if is_hash(c) and f"commit {c}" not in memo.facts}
        if not memo.commit or not (asked := asked - self._absent):
            return
        for commit in [c for c in asked if memo.is_recent(c)]:
            memo.facts[f"commit {commit}"] = HERE
            asked.remove(commit)
        if not asked:
            return
        # In a partial clone, git would otherwise ask the remote for each commit that it lacks.
        listing = ("rev-list", "--ignore-missing", "--missing=allow-any", "--stdin")
        names = "".join(f"{commit}\n" for commit in asked).encode()
        present = self._repo.git(*listing, "--no-walk", stdin=names, check=False).text.split()
        beyond = f"^{memo.commit}\n".encode()
        walk = self._repo.git(*listing, stdin=names + beyond, check=False).text if present else ""
        apart = set(walk.split())
        for commit in present:
            memo.keep(f"commit {commit}", ELSEWHERE if commit in apart else HERE)
        self._absent |= asked.difference(present)

    @cached_property
    def _tips(self) -> dict[str, list[str]]:
        tips: dict[str, list[str]] = {}
        for ref, commit in self._repo.refs("refs/heads/", "refs/remotes/").items():
            name = ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]
            tips.setdefault(name, []).append(commit)
        return tips

    def _brought_code(self, record: Record) -> bool:
        """Whether code that was new when the record was written is, or once was, here."""

        def landed(path: str) -> bool:
            try:
                trace = self._memo.tracer(history=True).trace(path)
            except AgentGitError:
                return False
            placement = trace.place([record.id]).get(record.id) if trace else None
            return bool(placement and placement.landed and placement.new_code)

        def find_out() -> bool:
            at_a_glance = record.kind == "change" and self._memo.glance.holds_any(record)
            return at_a_glance or any(map(landed, paths))

        paths = record.paths[:_MOST_FILES]
        name = f"landed {record.id} {' '.join(self._memo.stamps(paths).values())}"
        return bool(self._memo.recall(name, find_out))

    def _squashed(self, commit: str) -> bool:
        return bool(self._memo.recall(f"squashed {commit}", lambda: self._has_lines_of(commit)))

    def _has_lines_of(self, commit: str) -> bool:
        """Whether most of the lines that a branch added, up to `commit`, are in our files."""
        from agentgit.tracking.revision import Revision, keys_in

        repo, ours = self._repo, Revision(self._memo.commit)
        fork = repo.git("merge-base", commit, ours.commit or "HEAD", check=False).text
        if not fork:
            return False
        listing = repo.git("diff-tree", "-r", "-z", "--name-only", fork, commit).out
        added = kept = 0
        for path in os.fsdecode(listing).split("\0")[:-1][:_MOST_FILES_COMPARED]:
            before, after = (keys_in(repo, Revision(end), path) for end in (fork, commit))
            now = keys_in(repo, ours, path)
            changed = after - before or before - after
            added += len(changed)
            kept += sum((key in now) == (key in after) for key in changed)
        return 2 * kept > added
