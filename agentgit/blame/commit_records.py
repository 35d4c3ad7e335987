"""The records behind commits, found by content."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import EACH, each, of_runs, records_by_id
from agentgit.model.record import Record
from agentgit.tracking.placement import Placement
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer


def records_behind(index: Index, revisions: Sequence[str]) -> set[str]:
    """The ids of records whose code came with the commits, and of their sessions' other work."""
    repo = index.workspace.repo
    walk = repo.git("rev-list", "--topo-order", "--end-of-options", *revisions, "--", check=False)
    if walk.code:
        raise AgentGitError(
            f"{' '.join(revisions)} names no commits here; write A..B, and put -- before a path"
        )
    commits = walk.text.split()
    inside = set(commits)
    placed: dict[str, list[Placement]] = {}
    for key, placement in _placements(index, commits):
        placed.setdefault(key, []).append(placement)
    came = {
        key for key, found in placed.items() if any(inside.intersection(p.landed) for p in found)
    }
    naming = (
        f"SELECT id FROM links JOIN records USING (n) WHERE target IN {EACH} AND +rel = 'commit'"
    )
    named = {key for (key,) in index.query(naming, [each(commits)])}
    records = records_by_id(index, came | named)
    # A record about code that was already there says nothing of who made these commits.
    makers = [r for r in records if r.id in named or any(p.new_code for p in placed[r.id])]

    def belongs(record: Record) -> bool:
        if record.kind in ("dead_end", "debrief") or not record.anchors:
            return record.kind != "change"
        return any(not p.new_code for p in placed.get(record.id, ())) and record.kind != "change"

    rest = filter(belongs, of_runs(index, {record.run for record in makers}))
    return {record.id for record in (*records, *rest)}


def _placements(index: Index, commits: list[str]) -> Iterator[tuple[str, Placement]]:
    """The records on each file that the commits changed, as of the last that had the file."""
    if not commits:
        return
    repo = index.workspace.repo
    options = ("--stdin", "-r", "-z", "--root", "--name-status", "--diff-merges=first-parent")
    listing = repo.git("diff-tree", *options, stdin="".join(f"{c}\n" for c in commits).encode()).out
    words = iter(os.fsdecode(listing).split("\0")[:-1])
    last_seen: dict[str, str] = {}
    commit = ""
    for word in words:
        if len(word) > 1:
            commit = word
        elif (path := next(words)) not in last_seen and word != "D":
            last_seen[path] = commit
    tracers = {commits[0]: Tracer(index, Revision(commits[0]), to_the_start=True)}
    for path, commit in last_seen.items():
        try:
            tracer = tracers[commits[0]]
            if tracer.trace(path) is None:
                tracer = tracers.setdefault(
                    commit, Tracer(index, Revision(commit), to_the_start=True)
                )
            if (trace := tracer.trace(path)) and trace.may_have_records():
                yield from trace.placements().items()
            tracer.forget(path)
        except AgentGitError as error:
            index.workspace.warn(str(error))


def records_moved_to(index: Index, paths: Sequence[str]) -> set[str]:
    """The ids of records about these files, wherever they were first anchored."""
    repo = index.workspace.repo
    if not paths or (repo.root is None and not repo.resolve("HEAD")):
        return set()
    tracer = Tracer(index, Revision.named(repo))
    traces = filter(None, map(tracer.trace, paths))
    return {key for trace in traces for key in trace.placements()}
