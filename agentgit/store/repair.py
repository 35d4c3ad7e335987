"""Replacing the records' objects that a disk has damaged or lost."""

import os
from collections.abc import Mapping
from contextlib import suppress

from agentgit.errors import AgentGitError
from agentgit.git.broken_refs import is_whole
from agentgit.git.damaged_objects import damaged_loose_objects
from agentgit.git.erase_objects import loose_path
from agentgit.git.objects import missing_objects
from agentgit.git.repo import Repo
from agentgit.git.transport import Transport
from agentgit.model.ids import CommitId
from agentgit.store.recovery import rebuild_incomplete_refs, recover
from agentgit.store.refs import LOCAL, record_refs
from agentgit.store.remote_sync import RemoteSync
from agentgit.workspace.workspace import Workspace

DAMAGED_FOLDER = "damaged"  # the private folder where damaged objects are set aside


def damaged_objects(repo: Repo, refs: Mapping[str, CommitId]) -> set[str]:
    """The refs' loose objects that do not hash to their names."""
    return damaged_loose_objects(repo, set(refs.values()))


def restore_objects(workspace: Workspace) -> None:
    """Set damaged objects aside, since git trusts any that it has, and replace what is missing.

    What was published is fetched again, and the rest comes from the backup.
    """
    repo = workspace.repo
    with suppress(AgentGitError):  # it deletes the broken refs before it reads anything
        recover(workspace)
    tips = set(record_refs(repo).values())
    while damaged := damaged_loose_objects(repo, tips):
        os.makedirs(workspace.shared_file(DAMAGED_FOLDER), exist_ok=True)
        for oid in damaged:
            os.replace(loose_path(repo, oid), workspace.shared_file(DAMAGED_FOLDER, oid))
    repo.close_reader()
    views = {tip for ref, tip in record_refs(repo).items() if not ref.startswith(LOCAL)}
    if not is_whole(repo, views):
        _fetch_everything_again(RemoteSync(workspace))
    elif not views and workspace.remote:
        with suppress(AgentGitError):  # the backup may well be enough
            _fetch_everything_again(RemoteSync(workspace))
    rebuild_incomplete_refs(workspace)
    tips = set(record_refs(repo).values())
    if tips and (lost := missing_objects(repo, *tips)):
        raise AgentGitError(f"the remote lacks {len(lost)} of them too; copy them from a backup")
    workspace.drop_derived()  # the index may have taken the damaged files for malformed ones


def _fetch_everything_again(remote_sync: RemoteSync) -> None:
    with remote_sync.lock:
        transport = Transport(remote_sync.repo, remote_sync.remote)
        if transport.list_refs(
            f"{remote_sync.remote_prefix}*"
        ):  # with none, git 2.39 waits for ever
            transport.fetch_again(remote_sync.refspec)
