"""Blames the files of a commit one after another, for an export or a report."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agentgit.authorship.working_files import MAX_FILE_BYTES
from agentgit.blame.annotate import Blame, blame
from agentgit.blame.writer_shares import tracked_files
from agentgit.errors import AgentGitError
from agentgit.git.commit_search import files_changed_under_trailer
from agentgit.git.generated_files import hand_written_files
from agentgit.model.ids import RepoPath
from agentgit.status.view import RevisionView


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
    """
    if not view.commit:
        return
    files = hand_written_files(view.repo, _files_under(view, paths))
    # Blame falls back on this trailer for a session that has no record here.
    trailer_paths = files_changed_under_trailer(view.repo, view.commit, "Agent-Session")
    for done, path in enumerate(files, 1):
        try:
            trace = view.tracer.trace(path)
        except AgentGitError:  # it is too large
            trace = None
        if trace and trace.lines and sum(map(len, trace.lines)) <= MAX_FILE_BYTES:
            needs_blame = path in trailer_paths or trace.may_have_records()
            result = blame(view, path, with_reasons) if needs_blame else None
            yield BlamedFile(path, len(trace.lines), result)
        view.tracer.evict(path)
        progress(done, len(files))


def _files_under(view: RevisionView, paths: Sequence[RepoPath]) -> list[RepoPath]:
    files: set[RepoPath] = set()
    for path in paths or [RepoPath(".")]:
        found = tracked_files(view, path)
        if not found and path != ".":
            raise AgentGitError(f"git tracks no file under {path}; check it with `git ls-files`")
        files.update(found)
    return sorted(files)
