"""What an editor shows beside a file. Its text comes from `Caller.unsaved`."""

import os
from typing import NamedTuple

from agentgit.authorship.edit_log import count_waiting
from agentgit.blame.annotate import Blame, Line, blame
from agentgit.blame.commit_reasons import message_of, writing_commit
from agentgit.blame.outdated_reasons import Outdated, outdated_by_edits
from agentgit.blame.session_overview import overview_of
from agentgit.errors import AgentGitError
from agentgit.git.commit_listing import commit_subjects
from agentgit.git.ignored_files import is_ignored
from agentgit.git.line_diff import changed_ranges, prepare_for_large_diffs
from agentgit.lessons.edit_check import repeats_in_edits
from agentgit.lessons.keep_learning import learning_job
from agentgit.lessons.matching import FileVersions
from agentgit.lessons.repeat import Repeat
from agentgit.model.ids import CommitId, RepoPath
from agentgit.model.record import Record
from agentgit.service.before_query import index_of
from agentgit.service.caller import Caller
from agentgit.status.status import Status
from agentgit.status.view import RevisionView
from agentgit.store.refs import record_refs
from agentgit.system.extras import require_extra
from agentgit.tracking.revision import Revision
from agentgit.workspace.config import CONFIG_NAME

__all__ = [
    "Annotations",
    "Outdated",
    "WorktreeState",
    "WritingCommit",
    "annotate_file",
    "changed_ranges",
    "commit_that_wrote",
    "drafts_folder",
    "prepare_for_large_diffs",
    "require_lsp_extra",
    "worktree_state",
]


_Work = tuple[str | None, ...]  # a line's session, run and commit


class WorktreeState(NamedTuple):
    """Cheap to ask for. While it stays equal, unchanged files need not be annotated again."""

    root: str
    uses_agentgit: bool
    inputs: tuple[object, ...]


class Annotations(NamedTuple):
    blame: Blame
    outdated: list[Outdated]
    repeats: list[Repeat]
    is_writable: bool
    overviews: dict[_Work, list[Status]]

    def overview_of(self, line: Line) -> list[Status]:
        """For a line with no reason, the plan and outcome of the session that wrote it."""
        return [] if line.records else self.overviews.get(_work_of(line), [])


class WritingCommit(NamedTuple):
    """The last commit to change more of a line than its layout."""

    id: CommitId
    subject: str
    message: Record | None  # the reason that it gives


def require_lsp_extra() -> None:
    require_extra("lsp", "pygls", "the language server")


def worktree_state(caller: Caller) -> WorktreeState | None:
    """None outside a worktree. It writes nothing, since an editor opens any project's files."""
    try:
        workspace = caller.open_workspace()
    except AgentGitError as error:
        caller.warn(str(error))
        return None
    repo = workspace.repo
    if repo.root is None:
        return None
    refs = dict(record_refs(repo))
    signs = (workspace.shared_file(), os.path.join(repo.root, CONFIG_NAME))
    if not refs and not any(map(os.path.exists, signs)):
        return WorktreeState(repo.root, False, ())
    is_learning = learning_job(workspace).is_running()
    inputs = (refs, repo.head(), repo.config, count_waiting(workspace), is_learning)
    return WorktreeState(repo.root, True, inputs)


def annotate_file(
    caller: Caller, file: str, earlier: Annotations | None = None
) -> Annotations | None:
    """None for a file that git ignores. `earlier` saves time; it must be of an equal state."""
    workspace = caller.open_workspace()
    path = workspace.repo.relative(file)
    if is_ignored(workspace.repo, path):
        return None
    with RevisionView(index_of(caller, workspace)) as view:
        blamed = blame(view, path)
        return Annotations(
            blamed,
            outdated_by_edits(view, blamed),
            repeats_in_edits(workspace, [_since_the_commit(view, path)]),
            not workspace.read_only,
            _overviews(view, blamed, earlier.overviews if earlier else {}),
        )


def commit_that_wrote(caller: Caller, file: str, line: int) -> WritingCommit | None:
    """As `why` finds it. It runs git for this one line, so `annotate_file` leaves it out."""
    workspace = caller.open_workspace()
    with RevisionView(index_of(caller, workspace)) as view:
        commit = writing_commit(view, view.repo.relative(file), line)
        if not commit:
            return None
        message = message_of(view, commit)
        return WritingCommit(commit, commit_subjects(view.repo, [commit]).get(commit, ""), message)


def drafts_folder(caller: Caller) -> str:
    """A private folder for reasons that are still being written."""
    workspace = caller.open_workspace()
    workspace.require_writable()
    folder = workspace.worktree_file("drafts")
    os.makedirs(folder, exist_ok=True)
    return folder


def _overviews(
    view: RevisionView, blamed: Blame, known: dict[_Work, list[Status]]
) -> dict[_Work, list[Status]]:
    lines = {_work_of(line): line for line in blamed.lines if line.session and not line.records}
    return {
        work: known[work] if work in known else overview_of(view, line)
        for work, line in lines.items()
    }


def _work_of(line: Line) -> _Work:
    return line.session, line.run, line.commit


def _since_the_commit(view: RevisionView, path: RepoPath) -> FileVersions:
    committed_path = view.revision.committed_path(view.repo, path)
    old = Revision(view.commit).read(view.repo, committed_path) if committed_path else None
    return FileVersions(path, old or b"", view.read(path) or b"")
