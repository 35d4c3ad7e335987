"""Blames the files of a commit one after another, for an export or a report."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agentgit.authorship.working_files import MAX_FILE_BYTES
from agentgit.blame.annotate import Blame, blame
from agentgit.blame.writer_shares import tracked_files
from agentgit.errors import AgentGitError
from agentgit.formats.tracing_ahead import traced_ahead
from agentgit.git.commit_search import files_changed_under_trailer
from agentgit.git.generated_files import hand_written_files
from agentgit.model.ids import RepoPath
from agentgit.status.view import RevisionView
from agentgit.tracking.file_trace import Trace


class BlamedFile(NamedTuple):
    path: RepoPath
    line_count: int
    blame: Blame | None  # None where no record and no trailer concerns the file


def blamed_files(
    view: RevisionView,
    paths: Sequence[RepoPath],
    progress: Callable[[int, int], None],
    with_reasons: bool = True,
) -> Iterator[BlamedFile]:
    """Yields the hand-written text files under `paths`. Empty and large ones are skipped.

    A file is blamed only if a record, or a commit with a session's trailer, may concern it.
    Those come last.
    """
    if not view.commit:
        return
    files = hand_written_files(view.repo, _files_under(view, paths))
    # Blame falls back on this trailer for a session that has no record here.
    trailer_paths = files_changed_under_trailer(view.repo, view.commit, "Agent-Session")
    line_counts = {}
    concerned = set()
    for seen, path in enumerate(files, 1):
        if trace := _trace_of_text(view, path):
            line_counts[path] = len(trace.lines)
            if path in trailer_paths or trace.may_have_records():
                concerned.add(path)
        view.tracer.evict(path)
        progress(seen - len(concerned), len(files))
    for path in sorted(line_counts.keys() - concerned):
        yield BlamedFile(path, line_counts[path], None)
    ready = traced_ahead(view, sorted(concerned), with_reasons)
    for done, path in enumerate(ready, len(files) - len(concerned) + 1):
        yield BlamedFile(path, line_counts[path], blame(view, path, with_reasons))
        view.tracer.evict(path)
        progress(done, len(files))


def _trace_of_text(view: RevisionView, path: RepoPath) -> Trace | None:
    try:
        trace = view.tracer.trace(path)
    except AgentGitError:  # it is too large
        return None
    is_wanted = trace and trace.lines and sum(map(len, trace.lines)) <= MAX_FILE_BYTES
    return trace if is_wanted else None


def _files_under(view: RevisionView, paths: Sequence[RepoPath]) -> list[RepoPath]:
    files: set[RepoPath] = set()
    for path in paths or [RepoPath(".")]:
        found = tracked_files(view, path)
        if not found and path != ".":
            raise AgentGitError(f"git tracks no file under {path}; check it with `git ls-files`")
        files.update(found)
    return sorted(files)
