"""Finds the records behind some commits. It goes by content, so a squash or a rebase loses none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentgit.errors import AgentGitError
from agentgit.git.file_edits import edits_by_commit
from agentgit.git.reachability import commits_in
from agentgit.index.index import Index
from agentgit.index.queries import of_runs, records_by_id
from agentgit.index.status_queries import naming_commits
from agentgit.model.ids import CommitId, RecordId, RepoPath
from agentgit.model.record import ChangeRecord, DeadEndRecord, Record
from agentgit.tracking.placement import Placement
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer


def records_behind(index: Index, revisions: Sequence[str]) -> set[RecordId]:
    """The records whose code came with the commits, and the other work of their sessions."""
    commits = commits_in(index.workspace.repo, revisions)
    if commits is None:
        raise AgentGitError(
            f"{' '.join(revisions)} names no commits here; write A..B, and put -- before a path"
        )
    placed = _placements_in_changed_files(index, commits)
    named = naming_commits(index, commits)
    in_range = set(commits)
    arrived = {
        key
        for key, placements in placed.items()
        if any(in_range.intersection(placement.landed) for placement in placements)
    }
    records = records_by_id(index, arrived | named)
    runs = set()
    for record in records:
        # A record about code that was already there says nothing of who made these commits.
        if record.id in named or any(placement.new_code for placement in placed[record.id]):
            runs.add(record.run)
    rest = [r for r in of_runs(index, runs) if _goes_with_its_run(r, placed.get(r.id, []))]
    return {record.id for record in (*records, *rest)}


def _goes_with_its_run(record: Record, placements: list[Placement]) -> bool:
    """False for a record about new code, which belongs to whichever commit brought that code."""
    if isinstance(record, ChangeRecord):
        return False
    if isinstance(record, DeadEndRecord) or not record.paths:
        return True
    return any(not placement.new_code for placement in placements)


def _placements_in_changed_files(
    index: Index, commits: list[CommitId]
) -> dict[RecordId, list[Placement]]:
    """Each file is read at the newest commit, or else at the last one that had it."""
    last_changed_in: dict[RepoPath, CommitId] = {}
    for commit, edits in edits_by_commit(index.workspace.repo, commits).items():
        for edit in edits:
            if edit.blob:
                last_changed_in.setdefault(edit.path, commit)
    tracers: dict[CommitId, Tracer] = {}

    def tracer_at(commit: CommitId) -> Tracer:
        if commit not in tracers:
            tracers[commit] = Tracer(index, Revision(commit), to_the_start=True)
        return tracers[commit]

    with_records: dict[Tracer, list[RepoPath]] = {}
    for path, commit in last_changed_in.items():
        with _warning_of_errors(index):
            tracer = tracer_at(commits[0])
            if tracer.trace(path) is None:
                tracer = tracer_at(commit)
            trace = tracer.trace(path)
            if trace and trace.may_have_records():
                with_records.setdefault(tracer, []).append(path)
            tracer.evict(path)

    placed: dict[RecordId, list[Placement]] = {}
    for tracer, paths in with_records.items():
        tracer.expect(paths)
        for path in paths:
            with _warning_of_errors(index):
                if trace := tracer.trace(path):
                    for key, placement in trace.placements().items():
                        placed.setdefault(key, []).append(placement)
            tracer.evict(path)
    return placed


@contextmanager
def _warning_of_errors(index: Index) -> Iterator[None]:
    """One file that is too large must not hide the others."""
    try:
        yield
    except AgentGitError as error:
        index.workspace.warn(str(error))
