"""Writing records among the code, for a clone that may push a branch and nothing else."""

import os
from collections.abc import Iterable, Sequence
from glob import glob

from agentgit.errors import AgentGitError
from agentgit.git.remote_urls import default_push_remote
from agentgit.model.ids import BlobId, RecordId, record_id
from agentgit.model.outbox_file import OUTBOX, outbox_path, pack
from agentgit.model.record import Record
from agentgit.store.outbox_reading import outbox_files
from agentgit.store.publish_plan import PublishPlan
from agentgit.store.record_files import read_contents, read_files
from agentgit.store.refs import DEBRIEFS, JOURNALS
from agentgit.system.files import remove, write_atomically
from agentgit.workspace.workspace import Workspace

COMMIT_IT = f"commit {OUTBOX} and push the branch"


def uses_outbox(workspace: Workspace, remote: str) -> bool:
    """Whether what `remote` refuses goes to the outbox unasked.

    Records that have a remote of their own may be kept from those who read the code.
    """
    if not workspace.repo.root or not workspace.team_settings.flag("outbox"):
        return False
    return remote == default_push_remote(workspace.repo)


def belongs_in_outbox(record: Record) -> bool:
    """A note of no lines stays out, or each commit of the outbox would call for another."""
    return record.kind != "tombstone" and (record.kind != "change" or bool(record.paths))


def sendable_blobs(workspace: Workspace, plan: PublishPlan) -> list[BlobId]:
    """What of a plan an outbox may carry."""
    blobs = []
    for stream, added in plan.to_send.items():
        for file in read_files(workspace.repo, stream, [(each.path, each.blob) for each in added]):
            if isinstance(file.record, Record) and belongs_in_outbox(file.record):
                blobs.append(file.blob)
    return blobs


def write_outbox(workspace: Workspace, blobs: Sequence[BlobId]) -> None:
    """Write a file for each record. Nothing is staged."""
    workspace.require_writable()
    root = _safe_root(workspace)
    for data in read_contents(workspace.repo, blobs):
        if data is None:
            raise AgentGitError("a record's bytes are missing; run `git agent doctor`")
        path = os.path.join(root, outbox_path(record_id(data)))
        if not os.path.lexists(path):
            write_atomically(path, pack(JOURNALS if data.lstrip()[:1] == b"{" else DEBRIEFS, data))


def uncommitted_files(workspace: Workspace) -> list[str]:
    """The files in the working outbox that HEAD lacks, by their paths in the repository."""
    repo = workspace.repo
    present = glob(f"{OUTBOX}/*.json", root_dir=repo.root) if repo.root else []
    head = repo.head().commit if present else None
    committed = {path for path, _ in outbox_files(repo, head)} if head else set()
    return sorted(set(present) - committed)


def withdraw(workspace: Workspace, ids: Iterable[RecordId]) -> None:
    """Delete the outbox files of records that must no longer leave."""
    root = workspace.repo.root
    if not root or not os.path.isdir(os.path.join(root, OUTBOX)):
        return
    paths = [path for path in map(outbox_path, ids) if os.path.lexists(os.path.join(root, path))]
    if not paths:
        return
    were_committed = set(paths).difference(uncommitted_files(workspace))
    for path in paths:
        remove(os.path.join(_safe_root(workspace), path))
    workspace.warn(f"deleted {len(paths)} file(s) from {OUTBOX}; if you staged them, `git add` it")
    if were_committed:
        workspace.warn(
            f"{len(were_committed)} of them had been committed, and will leave with the branch; "
            "rewrite those commits"
        )


def _safe_root(workspace: Workspace) -> str:
    """The top of the worktree, unless a link would lead a write out of it."""
    root = os.path.realpath(workspace.repo.worktree())
    folder = os.path.join(root, OUTBOX)
    if os.path.realpath(folder) != folder:
        raise AgentGitError(f"{OUTBOX} is or lies behind a symbolic link; remove the link")
    return root
