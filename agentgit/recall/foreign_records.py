"""Shows records from elsewhere to someone who asks for them."""

from agentgit.blame.commit_records import records_behind
from agentgit.git.command import GitError
from agentgit.git.tree_walk import TreeFile
from agentgit.index.foreign import ForeignIndex
from agentgit.index.queries import Filter, find, matching_prefix, select
from agentgit.model.ids import CommitId
from agentgit.model.record import Record
from agentgit.status.status import Status, status_of
from agentgit.status.view import RevisionView
from agentgit.store.foreign import fetched_records, not_ours
from agentgit.store.foreign_refs import ForeignTip, foreign_tips
from agentgit.store.outbox_reading import outbox_files, outbox_files_on_any_branch, outbox_records
from agentgit.store.record_files import Incoming
from agentgit.tracking.revision import Revision
from agentgit.workspace.workspace import Workspace

MOST_SHOWN = 10_000  # of one remote's stream; they are read anew for each question


def foreign_index(workspace: Workspace, outbox: list[TreeFile]) -> ForeignIndex | None:
    """What was fetched from elsewhere, and the records in `outbox`. None if all are ours."""
    incoming = outbox_records(workspace, outbox)
    for tip in foreign_tips(workspace.repo):
        incoming += _readable_records(workspace, tip)
    lacking = not_ours(workspace, incoming)
    return ForeignIndex(workspace, lacking) if lacking else None


def foreign_status(workspace: Workspace, prefix: str) -> Status | None:
    """The foreign record whose id starts so, if one was fetched or is in any branch's outbox."""
    index = foreign_index(workspace, reachable_outbox_files(workspace))
    if not index or not matching_prefix(index, prefix):
        return None
    return foreign_statuses(index, [find(index, prefix)])[0]


def foreign_behind(workspace: Workspace, commit: CommitId) -> list[Status]:
    """The foreign records behind one commit, newest first."""
    index = foreign_index(workspace, outbox_files(workspace.repo, commit))
    if not index:
        return []
    behind = records_behind(index, [f"{commit}^!"])
    return foreign_statuses(index, select(index, Filter(ids=behind)))


def foreign_statuses(
    index: ForeignIndex, records: list[Record], revision: Revision | None = None
) -> list[Status]:
    """How each stands against the code. No link of a foreign record counts."""
    with RevisionView(index, revision, admits=lambda _: False) as view:
        statuses = status_of(view, records)
    labelled = index.labelled(records)
    return [each._replace(record=r) for each, r in zip(statuses, labelled, strict=True)]


def outbox_at_head(workspace: Workspace) -> list[TreeFile]:
    head = workspace.repo.head().commit
    return outbox_files(workspace.repo, head) if head else []


def reachable_outbox_files(workspace: Workspace) -> list[TreeFile]:
    return outbox_at_head(workspace) + outbox_files_on_any_branch(workspace.repo)


def _readable_records(workspace: Workspace, tip: ForeignTip) -> list[Incoming]:
    """A stranger's damaged ref must not stop a question about our own records."""
    try:
        return list(fetched_records(workspace, [tip], MOST_SHOWN))
    except GitError:
        remedy = f"fetch them again, or run `git agent dismiss {tip.remote}`"
        workspace.warn(f"the {tip.stream} from {tip.remote} cannot be read; {remedy}")
        return []
