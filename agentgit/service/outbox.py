"""Putting records in the outbox on request, so that they go with a pull request."""

from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.remote_urls import default_push_remote
from agentgit.index.hold_queries import blobs_of
from agentgit.index.index import Index
from agentgit.index.queries import Filter, records_by_id, select
from agentgit.model.ids import RecordId
from agentgit.model.outbox_file import OUTBOX
from agentgit.model.record import Json, Record
from agentgit.service.before_query import index_of
from agentgit.service.caller import Caller
from agentgit.store.outbox import COMMIT_IT, belongs_in_outbox, write_outbox
from agentgit.store.remote_sync import RemoteSync
from agentgit.store.trust import UPSTREAM, also_trusted, teams_remote
from agentgit.workspace.workspace import Workspace

__all__ = ["COMMIT_IT", "OUTBOX", "Outboxed", "push_to_outbox"]


class Outboxed(NamedTuple):
    """What `push --outbox` wrote, or in a dry run, would write."""

    remote: str  # where the pull request will go
    dry_run: bool
    records: list[Record]
    held: list[RecordId]

    def as_json(self) -> Json:
        return {
            "remote": self.remote,
            "dry_run": self.dry_run,
            "published": 0,
            "outbox": [record.id for record in self.records],
            "held": self.held,
        }


def push_to_outbox(caller: Caller, remote: str | None = None, dry_run: bool = False) -> Outboxed:
    """Write the records that `remote` lacks: by default a fork's upstream, or else the team's."""
    workspace = caller.open_workspace()
    workspace.repo.worktree()
    _require_records_beside_code(workspace)
    if workspace.publish_mode == "false":
        raise AgentGitError(
            "agent.publish is false, so records stay here; "
            "run `git config agent.publish true` to let them leave"
        )
    upstream = remote or _upstream(workspace)
    remote_sync = RemoteSync(workspace, upstream)
    index = index_of(caller, workspace, dry_run)
    if not dry_run:
        remote_sync.fetch()  # to know what it lacks
        index.refresh()
    waiting = remote_sync.waiting()
    held = [each.id for each in remote_sync.held]
    ids = {each.id for each in waiting}
    if not upstream:
        ids |= _own_records_of_this_branch(index).difference(held)
    records = [record for record in records_by_id(index, ids) if belongs_in_outbox(record)]
    if any(each.kind == "tombstone" for each in waiting):
        workspace.warn("no outbox carries a tombstone; ask a maintainer to run `git agent forget`")
    if not dry_run:
        write_outbox(workspace, blobs_of(index, [record.id for record in records]))
    return Outboxed(remote_sync.name, dry_run, records, held)


def _require_records_beside_code(workspace: Workspace) -> None:
    remote = teams_remote(workspace)
    if remote and remote not in (default_push_remote(workspace.repo), "origin", UPSTREAM):
        raise AgentGitError(
            f"records have a remote of their own, {remote}, so they are not put among the code; "
            "publish them with `git agent push`"
        )


def _upstream(workspace: Workspace) -> str | None:
    if UPSTREAM in workspace.repo.remotes():
        return UPSTREAM
    return next(iter(also_trusted(workspace)), None)


def _own_records_of_this_branch(index: Index) -> set[RecordId]:
    """With no upstream to ask, these go even if they were published: that was to the fork."""
    workspace = index.workspace
    branch = workspace.repo.head().branch
    own = select(index, Filter(authors=[workspace.writer.author], bookkeeping=True))
    on_branch = [record for record in own if record.branch == branch and not record.derived]
    debriefs = {record.source for record in on_branch if record.source}
    return debriefs.union(record.id for record in on_branch)
